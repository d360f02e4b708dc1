"""Which patches are wanted: the two lists, overridden by `enable` and `disable` calls."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase
from typing import Iterable, Sequence

from . import reporting, settings
from .declaration import Patch

#: Carries the calls to child processes: "ENABLE list|DISABLE list|+enabled,-disabled,...".
CHOICES = "COMPATSHIM_CHOICES"


class Rule:
    def __init__(self, glob: str, on: bool, source: str, temporary: bool = False) -> None:
        self.glob, self.on, self.source, self.temporary = glob, on, source, temporary


def _split(text: str) -> list[str]:
    return [glob for glob in "".join(text.split()).split(",") if glob]


_enable, _disable = (settings.INHERITED.get(f"COMPATSHIM_{name}", "") for name in ("ENABLE", "DISABLE"))
_lists = [Rule(glob, True, "COMPATSHIM_ENABLE") for glob in _split(_enable)]
_lists += [Rule(glob, False, "COMPATSHIM_DISABLE") for glob in _split(_disable)]


def _inherited_calls() -> list[Rule]:
    parents_lists, _, calls = settings.INHERITED.get(CHOICES, "").rpartition("|")
    rules = [Rule(call[1:], call[0] == "+", "the parent process") for call in _split(calls)]
    # Lists that were set for this child alone are the later word.
    return rules if not rules or parents_lists == f"{_enable}|{_disable}" else rules + _lists


_calls = _inherited_calls()


def objection(patch: Patch) -> str | None:
    """Why the patch is not wanted, or None if it is."""
    if settings.SWITCHED_OFF:
        return "COMPATSHIM is off"
    for rule in reversed(_lists + _calls):
        if fnmatchcase(patch.id, rule.glob):
            return None if rule.on else f"switched off by {rule.source} ({rule.glob})"
    return f"opt-in: set COMPATSHIM_ENABLE={patch.id}" if patch.opt_in else None


def enables_any(ids: Iterable[str]) -> bool:
    return any(rule.on and fnmatchcase(id, rule.glob) for id in ids for rule in _lists + _calls)


def add(globs: Sequence[str], on: bool, temporary: bool = False) -> list[Rule]:
    source = "disabled()" if temporary else "enable()" if on else "disable()"
    if not globs or not all(isinstance(glob, str) for glob in globs):
        raise TypeError(f"{source} takes one or more patch ids or globs, such as 'torch.*'; got {globs!r}")
    rules = [Rule(glob, on, source, temporary) for glob in _split(",".join(globs))]
    superseded = () if temporary else [rule.glob for rule in rules]
    _set_calls([rule for rule in _calls if rule.temporary or rule.glob not in superseded] + rules)
    return rules


def remove(rules: list[Rule]) -> None:
    _set_calls([rule for rule in _calls if rule not in rules])


def _set_calls(rules: list[Rule]) -> None:
    _calls[:] = rules
    if rules:
        calls = ",".join(("+" if rule.on else "-") + rule.glob for rule in rules)
        os.environ[CHOICES] = f"{_enable}|{_disable}|{calls}"
    else:
        os.environ.pop(CHOICES, None)


def has_rules() -> bool:
    return bool(_lists or _calls)


def warn_of_unmatched(ids: Sequence[str]) -> None:
    for rule in _lists + _calls:
        if not any(fnmatchcase(id, rule.glob) for id in ids):
            reporting.warn(f"{rule.source}: no patch matches {rule.glob!r}; the nearest is {nearest(rule.glob, ids)}")


def nearest(text: str, ids: Sequence[str]) -> str:
    import difflib

    return difflib.get_close_matches(text, ids, n=1, cutoff=0)[0]
