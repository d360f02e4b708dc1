"""The era of this process, and how child processes come to have the same."""

from __future__ import annotations

import os

from ..engine import settings
from . import old_code, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Sequence

    from .dates import Era

#: For child processes, a line each: COMPATSHIM_OLD as given, the number of projects, those, and the other old paths.
#: A child may start in another folder, or in another environment.
RESOLVED = "COMPATSHIM_RESOLVED"

era: Era | None = None


def begin(new_era: Era, old: Sequence[str]) -> None:
    """Raises a ValueError, before anything is changed, for an entry of `old` that names nothing."""
    global era
    _set_roots(old)
    era = new_era
    os.environ["COMPATSHIM_ERA"] = new_era.text


def find_roots() -> None:
    """Lets `old_code.is_old` answer without an era, for whatever else has to know the project."""
    if not old_code.roots:
        _set_roots(settings.OLD)


def _set_roots(old: Sequence[str]) -> None:
    given = ",".join(old)
    projects, named = _inherited(given)
    if named is None:
        named = [path for entry in old for path in _paths(entry)]
    script = places.main_script()
    if script is not None:
        projects.append(places.project_around(script if os.path.isdir(script) else os.path.dirname(script)))
    elif not projects:
        projects.append(places.project_around(os.path.realpath(os.curdir)))
    projects = list(dict.fromkeys(projects))
    old_code.set_roots([*projects, *named])
    os.environ["COMPATSHIM_OLD"] = given
    os.environ[RESOLVED] = "\n".join([given, str(len(projects)), *projects, *named])


def _paths(entry: str) -> list[str]:
    """Give the real paths that an entry of COMPATSHIM_OLD stands for. Raises a ValueError for an unknown name."""
    entry = entry.strip()
    if not entry:
        return []
    if "/" in entry or os.sep in entry or entry in (".", ".."):
        return [os.path.realpath(os.path.expanduser(entry))]
    from .distributions import paths_of

    try:
        return [os.path.realpath(path) for path in paths_of(entry)]
    except ValueError:
        if "COMPATSHIM_OLD" not in settings.INHERITED and entry in settings.OLD:
            return []  # It was stored, and has been uninstalled since; the environment's Python must still start.
        raise


def is_inherited(text: str) -> bool:
    """Whether a parent process had this era, and has said what there is to say about it."""
    return RESOLVED in os.environ and os.environ.get("COMPATSHIM_ERA") == text


def _inherited(given: str) -> tuple[list[str], list[str] | None]:
    """The parent's projects, and its other old paths unless COMPATSHIM_OLD has changed since."""
    lines = os.environ.get(RESOLVED, "").split("\n")
    if len(lines) < 2 or not lines[1].isdigit():
        return [], None
    end = 2 + int(lines[1])
    return lines[2:end], lines[end:] if lines[0] == given else None
