"""Decides whether two recorded objects are the same definition."""

from __future__ import annotations

from .recordings import DOUBLE_STAR, EITHER, KEYWORD_ONLY, STAR, Thing

#: The share of their words that two definitions must have in common.
SAME_ADDRESS, SAME_NAME, OTHER_NAME = 0.4, 0.6, 0.75


def likeness(old: frozenset[str], new: frozenset[str]) -> float:
    return len(old & new) / len(old | new) if old and new else 0.0


def arguments_keep_their_meaning(old: Thing, new: Thing) -> bool:
    """No old call can hand an argument to another parameter, or lack one that is now required."""
    if old.parameters is None or new.parameters is None:
        return True
    if any(before != after for before, after in zip(old.positional, new.positional)):
        return False
    known = {parameter.name for parameter in old.parameters}
    required = {it.name for it in new.parameters if not it.default and it.kind not in (STAR, DOUBLE_STAR)}
    return required <= known or old.takes(STAR)


def defaults_agree(old: Thing, new: Thing) -> bool:
    before = {it.name: it.default for it in old.parameters or () if it.kind in (EITHER, KEYWORD_ONLY) and it.default}
    return all(before.get(it.name, it.default) == it.default for it in new.parameters or ())


def same_definition(old: Thing, new: Thing, renamed: bool) -> bool:
    if old.kind != new.kind or not arguments_keep_their_meaning(old, new):
        return False
    if renamed:
        enough = len(old.words) >= 8 and defaults_agree(old, new)
        return enough and likeness(old.words, new.words) >= OTHER_NAME
    if len(old.words) < 5:
        return old.words == new.words and old.kind != "object"
    return likeness(old.words, new.words) >= SAME_NAME and defaults_agree(old, new)


def is_not_replaced(old: Thing, new: Thing) -> bool:
    """For what two releases have at one address: whether the second is still that definition."""
    if old.kind != new.kind:
        return False
    if old.home == new.home or old.kind == "object" or not (old.words and new.words):
        return True
    return likeness(old.words, new.words) >= SAME_ADDRESS


def points_to(thing: Thing, name: str) -> bool:
    """Whether its code or its deprecation notice names that successor."""
    return name in thing.words or thing.facts.get("advice", "").rpartition(".")[2] == name
