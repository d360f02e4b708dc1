"""Compares the two meanings of a layer whose behaviour is settled when it is made."""

from __future__ import annotations

from functools import partial
from typing import Any, Callable, Sequence

from ..engine.changes import Changes
from . import outcomes
from .doubt import Doubt
from .old_code import caller_is_old

#: The attribute that holds a layer's two versions. It is plain data, so that it reaches a spawned worker.
_VERSIONS = "_era_versions"


def compare_layers(
    changes: Changes,
    doubt: Doubt,
    cls: type,
    versions: Callable[..., Any],
    called: Sequence[type] = (),
    when: Callable[..., object] = lambda *args, **kwargs: True,
) -> None:
    """Stop at the first `forward` in which the two versions of a layer that old code has made differ.

    versions  versions(layer, *args, **kwargs) gets the arguments that the layer was made with. It gives the attributes
              that the layer has with the behaviour and those without it, or None if they are the same.
    called    the subclasses that have the `forward`, if the class has none
    when      picks the inputs that are worth comparing
    """

    def construct(stock: Any, layer: Any, /, *args: Any, **kwargs: Any) -> None:
        stock(layer, *args, **kwargs)
        if found := versions(layer, *args, **kwargs):
            vars(layer)[_VERSIONS] = found

    def has_versions(layer: Any, /, *args: Any, **kwargs: Any) -> object:
        return _VERSIONS in vars(layer) and when(*args, **kwargs)

    def forward(stock: Any, layer: Any, /, *args: Any, **kwargs: Any) -> Any:
        twins = [shallow_copy(layer, **attributes) for attributes in vars(layer)[_VERSIONS]]
        try:
            old, new = (outcomes.outcome_of(partial(partial, stock, twin), args, kwargs) for twin in twins)
        except outcomes.CannotCopy:
            return stock(layer, *args, **kwargs)
        if not (old.error or new.error):
            doubt.compare_values(old.value, new.value)
        return stock(layer, *args, **kwargs)

    changes.wrap(cls, "__init__", when=lambda *args, **kwargs: caller_is_old(), fix=construct, notes_use=False)
    for owner in called or [cls]:
        changes.wrap(owner, "forward", when=has_versions, fix=forward, notes_use=False)


def changed_default(keyword: str, position: int, old: Any, new: Any) -> Callable[..., Any]:
    """Give the `versions` of a layer that keeps an argument under its own name. `position` does not count `self`."""

    def versions(layer: Any, /, *args: Any, **kwargs: Any) -> Any:
        is_given = len(args) > position or keyword in kwargs
        return None if is_given else ({keyword: old}, {keyword: new})

    return versions


def shallow_copy(thing: Any, **attributes: Any) -> Any:
    """Copy the object with some attributes replaced. `copy.copy` would leave out what its pickle does."""
    twin = object.__new__(type(thing))
    vars(twin).update(vars(thing), **attributes)
    return twin
