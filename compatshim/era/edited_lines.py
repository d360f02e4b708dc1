"""What an edited line of an old file calls in the place of runtime.py.

Each helper gives today's meaning, and says once for each line if the era's would have been another.
"""

from __future__ import annotations

import sys
from functools import partial
from typing import Any, Callable

from ..engine import reporting, usage
from . import outcomes, runtime, session

_reported: set[str] = set()


def operate(symbol: str, /, *operands: Any) -> Callable[[], Any]:
    return _compared(partial(runtime.operate, symbol), partial(partial, runtime.OPERATORS[symbol]), operands, {})


def call_attribute(holder: Any, name: str, /, *args: Any, **kwargs: Any) -> Callable[[], Any]:
    def then(holder: Any, /, *args: Any, **kwargs: Any) -> Any:
        return runtime.call_attribute(holder, name, *args, **kwargs)

    def now(holder: Any, /, *args: Any, **kwargs: Any) -> Any:
        return partial(getattr(holder, name), *args, **kwargs)

    return _compared(then, now, (holder, *args), kwargs)


def call_function(function: Any, /, *args: Any, **kwargs: Any) -> Callable[[], Any]:
    function, args, kwargs = runtime.unbound(function, args, kwargs)
    return _compared(partial(runtime.call_function, function), partial(partial, function), args, kwargs)


def callee(function: Any) -> Any:
    return function if runtime.callee(function) is function else _EditedFunction(function, _place())


class _EditedFunction(runtime.OldFunction):
    def __init__(self, function: Any, place: str) -> None:
        self.function, self.place = function, place

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        function, args, kwargs = runtime.unbound(self.function, args, kwargs)
        then, now = partial(runtime.call_function, function), partial(partial, function)
        return _compared(then, now, args, kwargs, self.place)()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial, (self.function,)


def read(holder: Any, name: str, /, *default: Any) -> Any:
    today = getattr(holder, name, *default)
    with usage.Paused():
        found = outcomes.difference(runtime.read(holder, name, *default), today)
    if found:
        _report(_place(), f"It gives {found[1]}, where the era gives {found[0]}.")
    return today


def value(use: str, given: Any) -> Any:
    if use == "generator_end":  # It belongs to the whole function, not to its first line.
        return runtime.value(use, given)
    with usage.Paused():
        if use != "format" and runtime.value(use, given) is not given:
            _report(_place(), "The era reads it in another way.")
    return given


class Destination(runtime.Destination):
    def __getitem__(self, index: Any) -> bool:
        with usage.Paused():
            if self.choose(index) is not None:
                _report(_place(), "It fails, where the era lets it pass.")
        return False


def _compared(then: Any, now: Any, args: Any, kwargs: Any, place: str = "") -> Callable[[], Any]:
    """Give the call that `now` chooses, and report if the one that `then` chooses has another outcome."""
    today = now(*args, **kwargs)
    compiler = sys.modules.get("torch.compiler")
    if hasattr(compiler, "is_compiling") and compiler.is_compiling():  # type: ignore[union-attr]
        return today
    with usage.Paused():
        is_the_same_call = _is_same_call(then(*args, **kwargs), today)
    if not is_the_same_call and (place := place or _place()) not in _reported:
        try:
            old, new = (outcomes.outcome_of(choose, args, kwargs, gradients=True) for choose in (then, now))
        except outcomes.CannotCopy:
            _report(place, "The era makes this call in another way.")
            return today
        if what_differs := _described_difference(old, new):
            _report(place, what_differs)
    return today


def _described_difference(old: outcomes.TriedCall, new: outcomes.TriedCall) -> str:
    if old.error:
        return "" if new.error else "The era refuses it."
    if new.error:
        return "It fails, where the era lets it pass."
    if found := outcomes.difference_of(old, new):
        return f"It gives {found[1]}, where the era gives {found[0]}."
    old_dtype, new_dtype = (str(getattr(it.value, "dtype", type(it.value).__name__)) for it in (old, new))
    if ("float" in old_dtype) != ("float" in new_dtype):
        return f"It gives {new_dtype}, where the era gives {old_dtype}."
    return ""


def _is_same_call(first: Any, second: Any) -> bool:
    if (
        first.func != second.func
        or len(first.args) != len(second.args)
        or first.keywords.keys() != second.keywords.keys()
    ):
        return False
    pairs = [*zip(first.args, second.args), *((it, second.keywords[name]) for name, it in first.keywords.items())]
    return all(one is other for one, other in pairs)


def _place() -> str:
    frame: Any = sys._getframe(1)
    while frame.f_globals is globals():
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


def _report(place: str, what_differs: str) -> None:
    if place not in _reported:
        _reported.add(place)
        reporting.warn(
            f"{place}: this line was written after `compatshim setup`, so it has today's meaning. {what_differs} "
            f"For the old meaning in all of the project, use `compatshim run --era {session.era}`."
        )
