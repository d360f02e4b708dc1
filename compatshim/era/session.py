"""The era of this process, and how child processes come to have the same."""

from __future__ import annotations

import os
import sys
from _thread import _local

from ..engine import settings
from . import old_code, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Sequence

    from .dates import Era
    from .recorded_code import RecordedCode

#: For child processes, a line each: COMPATSHIM_OLD as given, the number of projects, those, and the other old paths.
#: A child may start in another folder, or in another environment.
RESOLVED = "COMPATSHIM_RESOLVED"

era: Era | None = None
#: The earliest and the latest era that the evidence allows, if `era` is only the best guess.
limits: tuple[Era, Era] | None = None


class _ThisThread(_local):
    era: Era | None = None


_this_thread = _ThisThread()


class Trying:
    """A block in which this thread acts as under one of the eras that are possible."""

    def __init__(self, tried: Era) -> None:
        self._tried = tried

    def __enter__(self) -> None:
        self._outer, _this_thread.era = tried_era(), self._tried

    def __exit__(self, *_: object) -> None:
        _this_thread.era = self._outer


def tried_era() -> Era | None:
    return _this_thread.era


def begin(new_era: Era, old: Sequence[str], home: str = "", new_limits: tuple[Era, Era] | None = None) -> None:
    """Start an era. `home` is the environment that stores it, unless the user has named it for this run.

    Raises a ValueError, before anything is changed, for an entry of `old` that names nothing.
    """
    global era, limits
    _define_old_code(old, _record_in(home))
    era, limits = new_era, new_limits
    if home:
        os.environ[settings.ERA_HOME_VARIABLE] = home
    else:
        os.environ["COMPATSHIM_ERA"] = new_era.text


def end() -> None:
    """Go on without an era, here and in child processes."""
    global era, limits
    era = limits = None
    os.environ["COMPATSHIM_ERA"] = settings.NO_ERA


def days() -> tuple[str, ...]:
    """Give the day of the era, and those of its limits if it has any. They decide how code is rewritten."""
    assert era is not None
    return era.day, *(limit.day for limit in limits or ())


def find_roots() -> None:
    """Let `old_code.is_in_the_project` answer without an era."""
    if era is None:
        _define_old_code(settings.OLD, None)


def is_inherited(text: str) -> bool:
    """Tell whether a parent process had this era, and has said what there is to say about it."""
    return RESOLVED in os.environ and os.environ.get("COMPATSHIM_ERA") == text


def _record_in(home: str) -> RecordedCode | None:
    if not home:
        return None
    from . import record

    if not record.exists(home):
        return None
    from .recorded_code import RecordedCode

    return RecordedCode(home)


def _define_old_code(old: Sequence[str], record: RecordedCode | None) -> None:
    is_stored = list(old) == settings.OLD and "COMPATSHIM_OLD" not in settings.INHERITED
    if is_stored and record is not None:
        old = [entry for entry in old if not record.has_distribution(entry)]
    given = ",".join(old)
    projects, named = _inherited(given)
    if named is None:
        named = [path for entry in old for path in _paths(entry)]
    script = places.main_script()
    if script is not None:
        projects.append(places.project_around(script if os.path.isdir(script) else os.path.dirname(script)))
    elif not projects:
        projects.append(places.project_around(os.path.realpath(os.curdir)))
    if record is None and (recorded := _record_in(sys.prefix)):  # Without git, only `setup` knows the whole project.
        projects.append(recorded.project)
    projects = list(dict.fromkeys(projects))
    old_code.define(projects, named, record)
    if not is_stored or record is None:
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


def _inherited(given: str) -> tuple[list[str], list[str] | None]:
    """Give the parent's projects, and its other old paths unless COMPATSHIM_OLD has changed since."""
    lines = os.environ.get(RESOLVED, "").split("\n")
    if len(lines) < 2 or not lines[1].isdigit():
        return [], None
    last = 2 + int(lines[1])
    return lines[2:last], lines[last:] if lines[0] == given else None
