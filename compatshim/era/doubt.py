"""Stops a program at the first value that depends on which of the possible eras is the right one.

A behaviour is in doubt if it changes values, and holds in some of the eras between the limits but not in all. Its
rules are then in force whatever the best guess is, and act only for an era in which the behaviour holds.
"""

from __future__ import annotations

import sys
import weakref
from functools import partial
from typing import Any, Callable, Iterator

from ..engine import usage
from . import old_code, outcomes, runtime, session, stopping
from .dates import Era

#: Results that are equal under the two eras, but whole numbers under only one, as 4 / 2 is. What is computed from them
#: may differ later. By `id`: the doubt, and the other era's dtype.
_other_dtypes: dict[int, tuple[Doubt, Any]] = {}


class Doubt:
    """A behaviour in doubt. `other` is the era nearest to the best guess that lies on the other side of its change."""

    def __init__(self, behaviour: Any, other: Era) -> None:
        assert session.era is not None
        self.behaviour, self.guess, self.other = behaviour, session.era, other
        self.guess_is_old = behaviour.holds_in(self.guess)
        self.old_side = self.guess if self.guess_is_old else other
        self._followed_classes: list[tuple[type, ...]] = []

    def entries(self, action: Any, table: runtime.Table, key: str, owner: Any) -> Iterator[tuple[Any, ...]]:
        """Yield (table, key, rule, whether it goes first) for each entry that a rule of the behaviour needs."""
        id = self.behaviour.id
        if not any(table is it for it in (runtime.operators, runtime.methods, runtime.functions)):
            if self.guess_is_old:
                yield table, key, runtime.RuleInForce(id, action, owner), False
            return
        yield table, key, runtime.RuleInForce(id, partial(self._act_where_it_holds, action), owner), False
        yield table, key, runtime.RuleInForce(id, partial(self._compare, action, _chooser(table, key)), owner), True
        classes = tuple(filter(outcomes.is_array_class, owner if table is runtime.operators else [owner]))
        if classes and classes not in self._followed_classes:
            self._followed_classes.append(classes)
            for symbol in runtime.FOLLOWED_OPERATORS:
                follow = partial(_follow, _chooser(runtime.operators, symbol))
                yield runtime.operators, symbol, runtime.RuleInForce(id, follow, classes), True

    def _act_where_it_holds(self, action: Any, stock: Any, /, *args: Any, **kwargs: Any) -> Any:
        tried = session.tried_era()
        holds = self.guess_is_old if tried is None else self.behaviour.holds_in(tried)
        return action(stock, *args, **kwargs) if holds else None

    def _compare(self, action: Any, choose: Any, stock: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Compare the two eras if the action would step in, or if an argument's dtype depends on the era."""
        if session.tried_era() is not None:
            return None
        doubt = _doubt_about([*args, *kwargs.values()])
        if doubt is None:
            with session.Trying(self.old_side), usage.Paused():
                if action(stock, *args, **kwargs) is None:
                    return None
        return (doubt or self).compare_calls(choose, stock, args, kwargs)

    def compare_calls(self, choose: Callable[..., Any], stock: Any, args: Any, kwargs: Any) -> Callable[[], Any] | None:
        """Stop if the two eras give different values. Give the call to make if its result must be followed."""
        other_args = [_as_under_the_other_era(it) for it in args]
        other_kwargs = {name: _as_under_the_other_era(it) for name, it in kwargs.items()}
        choose, writes = partial(choose, stock), _writes(stock, kwargs)
        try:
            with session.Trying(self.guess):
                ours = outcomes.outcome_of(choose, args, kwargs, writes=writes)
            with session.Trying(self.other):
                theirs = outcomes.outcome_of(choose, other_args, other_kwargs, writes=writes)
        except outcomes.CannotCopy:
            return None
        if ours.error or theirs.error:
            return None
        if stock in runtime.OPERATORS.values():  # `x //= 2` gives the same `x`, whether or not it is written in place.
            ours.arguments = theirs.arguments = None
        self._stop_at(outcomes.difference_of(ours, theirs))
        if not _differ_in_kind(ours.value, theirs.value):
            return None
        with session.Trying(self.guess):
            return partial(self._followed, choose(*args, **kwargs), theirs.value.dtype)

    def compare_values(self, old: Any, new: Any, what: str = "") -> None:
        """Stop if the value with the behaviour differs from the one without it. `what` says what they are."""
        self._stop_at(outcomes.difference(*((old, new) if self.guess_is_old else (new, old))), what)

    def _followed(self, call: Callable[[], Any], other_dtype: Any) -> Any:
        result = call()
        if id(result) not in _other_dtypes:
            weakref.finalize(result, _other_dtypes.pop, id(result), None)
        _other_dtypes[id(result)] = self, other_dtype
        return result

    def _stop_at(self, texts: tuple[str, str] | None, what: str = "") -> None:
        if texts is None:
            return
        assert session.limits is not None
        sides = sorted(zip((self.guess, self.other), texts), key=lambda side: side[0].day)
        place, source = _old_line()
        package = self.behaviour.package
        message = [
            f"{place}: the result depends on the era, and the project may be from any day between "
            f"{session.limits[0]} and {session.limits[1]}.",
            *([f"    {source}"] if source else []),
            *(f"  --era {era} ({package} {era.version(package)}) gives {what}{text}" for era, text in sides),
            f"Since {package} {self.behaviour.changed}: {self.behaviour.now} ({self.behaviour.id})",
            "Choose one with `compatshim setup --era ERA`, or for one run with `compatshim run --era ERA`.",
        ]
        stopping.stop("\n".join(message), place, {era.text: text for era, text in sides})


def _follow(choose: Any, stock: Any, /, *operands: Any) -> Any:
    doubt = _doubt_about(operands) if _other_dtypes and session.tried_era() is None else None
    return doubt and doubt.compare_calls(choose, stock, operands, {})


def _doubt_about(arguments: Any) -> Doubt | None:
    """Give the doubt that one of these arguments stems from, if its dtype depends on the era."""
    entries = filter(None, map(_entry_of, arguments)) if _other_dtypes else ()
    return next((doubt for doubt, _ in entries), None)


def _entry_of(value: Any) -> tuple[Doubt, Any] | None:
    if not outcomes.is_array(value):
        return None
    base = getattr(value, "_base", None)  # That of a view, such as one element.
    return _other_dtypes.get(id(value)) or _other_dtypes.get(id(base))


def _as_under_the_other_era(value: Any) -> Any:
    entry = _entry_of(value) if _other_dtypes else None
    if entry is None:
        return value
    return value.astype(entry[1]) if hasattr(value, "astype") else value.to(entry[1])


def _writes(stock: Any, kwargs: Any) -> bool:
    """Tell whether the call may write to an argument. A wrong yes only costs a copy."""
    name = getattr(stock, "__name__", "")
    return name.endswith("_") or name.startswith("i") or "out" in kwargs or "inplace" in kwargs


def _differ_in_kind(first: Any, second: Any) -> bool:
    """Tell whether two arrays have different dtypes, other than two precisions of floats."""
    if not (outcomes.is_array(first) and outcomes.is_array(second)) or first.dtype == second.dtype:
        return False
    return not ("float" in str(first.dtype) and "float" in str(second.dtype))


def _old_line() -> tuple[str, str]:
    """Give "file:line" and the text of the innermost line of old code that is running."""
    import linecache

    frame: Any = sys._getframe()
    while frame.f_back is not None and not old_code.is_old_frame(frame):
        frame = frame.f_back
    file, line = frame.f_code.co_filename, frame.f_lineno
    return f"{file}:{line}", linecache.getline(file, line).strip()


def _chooser(table: runtime.Table, key: str) -> Callable[..., Any]:
    """Give `choose(stock, *args, **kwargs)`, which picks a call by all the rules at this place."""
    if table is runtime.operators:
        return lambda stock, *operands: runtime.operate(key, *operands)
    return partial(runtime.call_method, key) if table is runtime.methods else runtime.call_function
