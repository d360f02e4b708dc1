"""Remedies as lines that can be pasted in this environment."""

from __future__ import annotations

import re
import shlex
import sys
from importlib import metadata
from importlib.util import find_spec

from ..engine import selection, settings
from ..engine.declaration import Patch
from ..era import parse_era
from .left_alone import LeftAlone
from .setup import tables
from .terminal import printable

_MISSING_PACKAGE = re.compile(r"No module named '(\w+)'")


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
    name = tables.distribution_of(package)
    if not name or name in tables.SUPPLIED:
        return None
    why = "Only `compatshim setup` installs packages."
    return LeftAlone(
        "not_installed", f"`{package}` is not installed.", why, f"Install {name}.", (), command=f"pip install {name}"
    )


def missing_packages_in(text: str) -> list[LeftAlone]:
    return list(filter(None, map(missing_package, _MISSING_PACKAGE.findall(text)[-1:])))


def lines_to_paste(fault: Patch | LeftAlone) -> list[str]:
    """Never wrapped."""
    command = fault.command if isinstance(fault, LeftAlone) else ""
    return [f"    {printable(for_this_environment(command))}"] if command else []


def last_day_of(patch: Patch) -> str:
    """The latest era under which it holds, if it is an era's behaviour."""
    return getattr(patch, "last_day", "")


def how_to_use(patch: Patch) -> str | None:
    """What stands between the program and this patch, if anything does."""
    if last_day := last_day_of(patch):
        if settings.ERA and parse_era(settings.ERA).day <= last_day:
            return f"It holds under the era {settings.ERA}, for old code; name a dependency with `--old`."
        return f"`compatshim run --era {last_day} SCRIPT`, or the project's own era if that is earlier."
    if patch.id == "torch.load_trusted":
        return "For checkpoints that you made or trust: `compatshim run --trust FOLDER SCRIPT`."
    return selection.why_off(patch)
