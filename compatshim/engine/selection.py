"""Which patches are wanted: the two lists, overridden by `enable` and `disable` calls."""

from __future__ import annotations

import os

from . import reporting, settings, state
from .declaration import Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Sequence

#: Carries the calls to child processes: "ENABLE list|DISABLE list|+enabled,-disabled,...".
CHOICES = "COMPATSHIM_CHOICES"


class Choice:
    def __init__(self, glob: str, on: bool, source: str, temporary: bool = False) -> None:
        from fnmatch import fnmatchcase

        self.glob, self.on, self.source, self.temporary = glob, on, source, temporary
        self.matches: Callable[[str], bool] = lambda id: fnmatchcase(id, glob)


def _split(text: str) -> list[str]:
    return [glob for glob in "".join(text.split()).split(",") if glob]


_ENABLE, _DISABLE = (settings.INHERITED.get(f"COMPATSHIM_{name}", "") for name in ("ENABLE", "DISABLE"))
_LISTS = [Choice(glob, True, "COMPATSHIM_ENABLE") for glob in _split(_ENABLE)]
_LISTS += [Choice(glob, False, "COMPATSHIM_DISABLE") for glob in _split(_DISABLE)]


def _inherited_calls() -> list[Choice]:
    parents_lists, _, calls = settings.INHERITED.get(CHOICES, "").rpartition("|")
    rules = [Choice(call[1:], call[0] == "+", "the parent process") for call in _split(calls)]
    # Lists that were set for this child alone are the later word.
    return rules if not rules or parents_lists == f"{_ENABLE}|{_DISABLE}" else rules + _LISTS


state.chosen[:] = _inherited_calls()


def rules() -> list[Choice]:
    """The later one wins."""
    return _LISTS + state.chosen


def why_off(patch: Patch) -> str | None:
    """Why the patch is not wanted, or None if it is."""
    if settings.SWITCHED_OFF:
        return "COMPATSHIM is off"
    for rule in reversed(rules()):
        if rule.matches(patch.id) or (patch.covered_by and rule.matches(patch.covered_by)):
            return patch.why_off() if rule.on else f"switched off by {rule.source} ({rule.glob})"
    return f"opt-in: set COMPATSHIM_ENABLE={patch.id}" if patch.opt_in else patch.why_off()


def add(globs: Sequence[str], on: bool, temporary: bool = False) -> list[Choice]:
    source = "disabled()" if temporary else "enable()" if on else "disable()"
    if not globs or not all(isinstance(glob, str) for glob in globs):
        raise TypeError(f"{source} takes one or more patch ids or globs, such as 'torch.*'; got {globs!r}")
    added = [Choice(glob, on, source, temporary) for glob in _split(",".join(globs))]
    superseded = () if temporary else [rule.glob for rule in added]
    _set_calls([rule for rule in state.chosen if rule.temporary or rule.glob not in superseded] + added)
    return added


def remove(removed: list[Choice]) -> None:
    _set_calls([rule for rule in state.chosen if rule not in removed])


def _set_calls(calls: list[Choice]) -> None:
    state.chosen[:] = calls
    if calls:
        text = ",".join(("+" if rule.on else "-") + rule.glob for rule in calls)
        os.environ[CHOICES] = f"{_ENABLE}|{_DISABLE}|{text}"
    else:
        os.environ.pop(CHOICES, None)


def unmatched(ids: Sequence[str]) -> list[Choice]:
    return [rule for rule in rules() if not any(map(rule.matches, ids))]


def warn_of_unmatched(ids: Sequence[str]) -> None:
    for rule in unmatched(ids):
        reporting.warn(f"{rule.source}: no patch matches {rule.glob!r}; the nearest is {nearest(rule.glob, ids)}")


def nearest(text: str, ids: Sequence[str]) -> str:
    import difflib

    return difflib.get_close_matches(text, ids, n=1, cutoff=0)[0]
