"""Remedies as lines that can be pasted in this environment."""

from __future__ import annotations

import re
import shlex
import sys
from importlib import metadata
from importlib.util import find_spec

from ..engine import catalogue, selection, settings
from ..engine.declaration import Patch
from ..engine.rows import Row
from ..engine.versions import release
from ..era import parse_era
from ..patches import tables
from ..patches.import_names import distribution_of
from .left_alone import LeftAlone

_MISSING_PACKAGE = re.compile(r"No module named '(\w+)'")
_LAST_RELEASE = re.compile(r"(?P<name>[\w-]+)==(?P<version>\d+(\.\d+)+) has it")
_OLDEST_TORCH = (1, 8)
#: Of the packages that have tables, those whose old releases install on any Python.
_PURE_PYTHON = {"librosa", "lightning", "networkx", "pytorch-lightning", "timm", "torch-geometric", "transformers"}


def for_this_environment(command: str) -> str:
    """An environment that uv made has no pip, and need not be activated."""
    python = shlex.quote(sys.executable)
    if command.startswith("pip install"):
        installer = f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
        command = command.replace("pip install", installer, 1)
    elif command.startswith("compatshim install"):
        command = f"{python} -m {command}"
    try:
        return command.replace("{torch}", metadata.version("torch").partition("+")[0])
    except metadata.PackageNotFoundError:
        return command.replace("{torch}", "VERSION")


def missing_package(package: str) -> LeftAlone | None:
    """Only where setup's table knows the distribution: a guessed name could be anybody's."""
    name = distribution_of(package)
    if not name or name in tables.SUPPLIED:
        return None
    why = "Only `compatshim setup` installs packages."
    return LeftAlone(
        "not_installed", f"`{package}` is not installed.", why, f"Install {name}.", (), command=f"pip install {name}"
    )


def for_removed(row: Row) -> LeftAlone:
    """A `removed` row ends with the last release that had the name."""
    command = ""
    if last := _LAST_RELEASE.search(row.successor):
        if last["name"] == "torch" and (release(last["version"]) or ()) >= _OLDEST_TORCH:
            command = f"compatshim setup --torch {last['version']} ."
        elif last["name"] in _PURE_PYTHON:
            command = f"pip install {last['name']}=={last['version']}"
    fault = f"`{row.name}` went in release {row.release}."
    return LeftAlone(row.name, fault, "Nothing has exactly its meaning now.", row.successor, (), command=command)


def last_resorts(text: str, missing_names: list[str]) -> list[LeftAlone]:
    """For an error that no patch or row knows."""
    if faults := list(filter(None, map(missing_package, _MISSING_PACKAGE.findall(text)[-1:]))):
        return faults
    return [_unknown_name(name) for name in missing_names[-1:] if _has_a_table(name)]


def _has_a_table(name: str) -> bool:
    return "." in name and catalogue.removed_table(name.partition(".")[0]) is not None


def _unknown_name(name: str) -> LeftAlone:
    return LeftAlone(
        "unknown_name",
        f"The installed {name.partition('.')[0]} has no `{name}`, and no table lists it.",
        "It is misspelt, private, older than 2019, or newer than the installed release.",
        "If the code once ran, install the releases of its time:",
        (),
        command="compatshim setup .",
    )


def lines_to_paste(fault: Patch | LeftAlone) -> list[str]:
    """Never wrapped."""
    command = fault.command if isinstance(fault, LeftAlone) else ""
    if _needs_a_device(fault):
        command = "compatshim install --device cpu"
    return [f"    {for_this_environment(command)}"] if command else []


def _needs_a_device(fault: Patch | LeftAlone) -> bool:
    return isinstance(fault, Patch) and "COMPATSHIM_DEVICE" in fault.trial_variables() and not settings.DEVICE


def last_day_of(patch: Patch) -> str:
    """The latest era under which it holds, if it is an era's behaviour."""
    return getattr(patch, "last_day", "")


def how_to_use(patch: Patch) -> str | None:
    """What stands between the program and this patch, if anything does."""
    if last_day := last_day_of(patch):
        if settings.ERA and parse_era(settings.ERA).day <= last_day:
            return f"It holds under the era {settings.ERA}, for old code; name a dependency with `--old`."
        return f"`compatshim run --era {last_day} SCRIPT`, or the project's own era if that is earlier."
    if _needs_a_device(patch):
        return "`compatshim run --device cpu SCRIPT`, or the line below for every run in this environment."
    if patch.id == "torch.load_trusted":
        return "For checkpoints that you made or trust: `compatshim run --trust FOLDER SCRIPT`."
    return selection.why_off(patch)
