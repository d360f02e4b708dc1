"""The action for each change, and the same as a line that can be pasted in this environment."""

from __future__ import annotations

import re
import shlex
import sys
from importlib import metadata
from importlib.util import find_spec

from ..engine import catalogue, selection, settings
from ..engine.actions import Action, Build, Install, Launch, MatchTorch, Setting, SetUp
from ..engine.declaration import Change, Patch, Unmended
from ..engine.rows import Row
from ..engine.versions import release
from ..era import parse_era
from ..isolation import hardware
from ..patches import known

_MISSING_PACKAGE = re.compile(r"No module named '(\w+)'")
_OLDEST_TORCH = (1, 8)


def missing_package(package: str) -> Unmended | None:
    """Returns a remedy only where the distribution is known: a guessed name could be anybody's."""
    name = known.distribution_of(package)
    facts = known.facts_of(name or "")
    if not name or (facts.supplied and not facts.supplied_releases):
        return None
    fault, why = f"`{package}` is not installed.", "Only `setup` and `try` install packages."
    if facts.is_built:
        return Unmended("not_built", fault=fault, why=why, remedy=f"Build {name} against this torch.", action=Build())
    requirement = name if not facts.held_back or package == name else f"{name}<={facts.held_back[0]}"
    return Unmended("not_installed", fault=fault, why=why, remedy=f"Install {name}.", action=Install(requirement))


def for_removed(row: Row) -> Unmended:
    action: Action | None = None
    if last := row.last_release:
        from packaging.utils import canonicalize_name  # `run` imports this module before every program.

        name, version = canonicalize_name(last[0]), last[1]
        if name == "torch" and (release(version) or ()) >= _OLDEST_TORCH:
            action = SetUp(torch=version)
        elif known.facts_of(name).is_pure:
            action = Install(f"{name}=={version}")
    fault = f"`{row.name}` went in release {row.release}."
    return Unmended(
        row.name, fault=fault, why="Nothing has exactly its meaning now.", remedy=row.successor, action=action
    )


def last_resorts(text: str, missing_names: list[str]) -> list[Unmended]:
    """Returns what can be said of an error that no patch or row knows."""
    if faults := list(filter(None, map(missing_package, _MISSING_PACKAGE.findall(text)[-1:]))):
        return faults
    return [_unknown_name(name) for name in missing_names[-1:] if _is_in_a_known_package(name)]


def _is_in_a_known_package(name: str) -> bool:
    package = name.partition(".")[0]
    return "." in name and bool(known.distribution_of(package) or catalogue.removed_table(package))


def _unknown_name(name: str) -> Unmended:
    return Unmended(
        "unknown_name",
        fault=f"The installed {name.partition('.')[0]} has no `{name}`, and no table lists it.",
        why="It is misspelt, private, or from another release than the installed one.",
        remedy="If the code once ran, install the releases of its time:",
        action=SetUp(),
    )


def action_of(change: Change) -> Action | None:
    """For a patch that needs a setting, that setting is the action, unless it is in force."""
    if not isinstance(change, Patch):
        return change.action
    wanted = change.trial_variables()
    if "COMPATSHIM_DEVICE" in wanted:
        if hardware.gpus():  # The fault is then that this torch cannot use it.
            return SetUp()
        return None if settings.DEVICE else Setting("device", wanted["COMPATSHIM_DEVICE"])
    return None


def lines_to_paste(change: Change) -> list[str]:
    """Returns the action as a command, which must never be wrapped."""
    action = action_of(change)
    if isinstance(action, Install):
        words = [*_installer(), action.requirement]
    elif isinstance(action, MatchTorch):
        torch = _installed_torch()
        partner = f"{action.name}<={torch}" if action.name == "torchaudio" else action.name
        words = [*_installer(), "--upgrade", f"torch=={torch}", partner]
    elif isinstance(action, Setting):
        words = [sys.executable, "-m", "compatshim", "install", f"--{action.name}", action.value]
    elif isinstance(action, Launch):
        words = [sys.executable, "-m", "torch.distributed.launch", "--nproc_per_node", "1", "SCRIPT"]
    elif isinstance(action, Build):
        words = ["compatshim", "setup", "--build", "."]
    elif isinstance(action, SetUp):
        words = ["compatshim", "setup", *(["--torch", action.torch] if action.torch else []), "."]
    else:
        return []
    return [f"    {shlex.join(words)}"]


def _installer() -> list[str]:
    """An environment that uv made has no pip, and need not be activated."""
    if find_spec("pip"):
        return [sys.executable, "-m", "pip", "install"]
    return ["uv", "pip", "install", "--python", sys.executable]


def _installed_torch() -> str:
    try:
        return metadata.version("torch").partition("+")[0]
    except metadata.PackageNotFoundError:
        return "VERSION"


def how_to_use(patch: Patch) -> str | None:
    """Returns what stands between the program and this patch, if anything does."""
    if last_day := getattr(patch, "last_day", ""):
        if settings.ERA and parse_era(settings.ERA).day <= last_day:
            return f"It holds under the era {settings.ERA}, for old code; name a dependency with `--old`."
        return f"`compatshim run --era {last_day} SCRIPT`, or the project's own era if that is earlier."
    action = action_of(patch)
    if isinstance(action, SetUp):
        return f"This torch cannot use the machine's {hardware.gpus()[0].name}. Let `setup` choose one that can."
    if action:
        return "`compatshim run --device cpu SCRIPT`, or the line below for every run in this environment."
    if patch.id == "torch.load_trusted":
        return "For checkpoints that you made or trust: `compatshim run --trust FOLDER SCRIPT`."
    return selection.why_off(patch)
