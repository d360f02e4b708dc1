"""The kinds of wrapper that most of this package is made of."""

from __future__ import annotations

import functools
import inspect
from typing import Any, Callable

from compatshim import Changes
from compatshim.kit import always
from compatshim.kit.operators import wrap_operator

#: It acts even for a caller with a fallback, and leaves tensor subclasses to the stock operator.
redirect_operator = functools.partial(wrap_operator, raises=None, overridable=False)


def has(owner: Any, name: str) -> bool:
    """Whether this release has the name itself. `hasattr` could warn, or find one that another patch supplies."""
    return inspect.getattr_static(owner, name, None) is not None


def do_nothing(*_: object, **__: object) -> None:
    pass


def answer(changes: Changes, owner: Any, name: str, instead: Callable[..., Any], when: Any = always) -> None:
    """Calls `instead` in the place of `owner.name`, if this release has that."""
    if has(owner, name):
        changes.wrap(owner, name, when=when, fix=lambda _, /, *args, **kwargs: instead(*args, **kwargs))


def edit_arguments(changes: Changes, owner: Any, name: str, edit: Callable[[dict[str, Any]], None]) -> None:
    """Lets `edit` change the given arguments, by name, of each call of a Python function, if this release has it."""
    if not has(owner, name):
        return
    function = getattr(owner, name)
    signature = functools.lru_cache(maxsize=None)(lambda: inspect.signature(function))

    def edited(args: tuple[Any, ...], kwargs: dict[str, Any]) -> inspect.BoundArguments | None:
        try:
            bound = signature().bind(*args, **kwargs)
        except TypeError:  # The function has its own error for that.
            return None
        given = dict(bound.arguments)
        edit(bound.arguments)
        is_same = all(key in given and given[key] is value for key, value in bound.arguments.items())
        return None if is_same else bound

    def call(stock: Any, /, *args: Any, **kwargs: Any) -> Any:
        bound = edited(args, kwargs)
        if bound is None:
            return stock(*args, **kwargs)
        changes.note_use()
        return stock(*bound.args, **bound.kwargs)

    changes.wrap(owner, name, when=always, fix=call, notes_use=False)
