"""Makes a call on copies of its arguments, so that two meanings can be compared without the program noticing."""

from __future__ import annotations

import enum
import math
import numbers
import sys
import warnings
from contextlib import contextmanager
from typing import Any, Callable, Iterator

from ..engine import usage

#: Floats are the same if they differ by no more than so many roundings.
_ROUNDINGS = 32
_LONGEST_TEXT = 120
_IGNORE_WARNINGS: Any = ("ignore", None, Warning, None, 0)
_CONSTANTS = (numbers.Number, str, bytes, slice, range, type, enum.Enum, type(None), type(...), type(sys))
_CONSTANT_CLASSES = {"torch": "dtype device layout memory_format Size", "numpy": "dtype generic", "re": "Pattern"}
_CLASSES_WITH_COPY = {"pandas": "Series DataFrame Index", "PIL.Image": "Image"}


class CannotCopy(Exception):
    """An argument has a state of its own, such as an optimizer or an iterator, so the call cannot be made twice."""


class TriedCall:
    """What a call gave or raised, and its arguments afterwards, which it may have written to."""

    def __init__(self, value: Any, arguments: Any, error: Exception | None = None) -> None:
        self.value, self.arguments, self.error = value, arguments, error
        self.gradients: list[Any] = []


def outcome_of(
    choose: Callable[..., Callable[[], Any]], args: Any, kwargs: Any, *, writes: bool = True, gradients: bool = False
) -> TriedCall:
    """Make the call `choose(*args, **kwargs)()` on copies. Raises CannotCopy.

    Unless it `writes`, the copies share the memory of tensors and arrays, which may be large.
    """
    leaves: list[Any] = []
    args, kwargs = _copied([args, kwargs], writes, leaves if gradients else None)
    with unnoticed():
        try:
            outcome = TriedCall(choose(*args, **kwargs)(), [args, kwargs] if writes else None)
            outcome.gradients = _gradients(outcome.value, leaves) if leaves else []
        except Exception as error:
            return TriedCall(None, None, error)
    return outcome


def difference_of(first: TriedCall, second: TriedCall) -> tuple[str, str] | None:
    """Describe the first values in which two calls that have both succeeded differ, or give None."""
    if found := difference([first.value, first.arguments], [second.value, second.arguments]):
        return found
    found = difference(first.gradients, second.gradients)
    return found and (f"the gradient {found[0]}", f"the gradient {found[1]}")


def difference(first: Any, second: Any) -> tuple[str, str] | None:
    """Describe the first parts that differ by more than rounding, or give None. 2 and 2.0 are the same value."""
    if isinstance(first, dict) and isinstance(second, dict) and first.keys() == second.keys():
        first, second = list(first.values()), [second[key] for key in first]
    if isinstance(first, (list, tuple)) and isinstance(second, (list, tuple)) and len(first) == len(second):
        return next(filter(None, map(difference, first, second)), None)
    if first is second:
        return None
    arrays = _as_array(first), _as_array(second)
    if arrays[0] is not None and arrays[1] is not None:
        return _difference_of_arrays(first, second, *arrays)
    return None if repr(first) == repr(second) else (_text(first), _text(second))


def is_array(value: Any) -> bool:
    return is_array_class(type(value))


def is_array_class(kind: Any) -> bool:
    classes = getattr(sys.modules.get("torch"), "Tensor", ()), getattr(sys.modules.get("numpy"), "ndarray", ())
    return isinstance(kind, type) and issubclass(kind, classes)


@contextmanager
def unnoticed() -> Iterator[None]:
    """Keep a block from warning, from counting as a use of a behaviour, and from drawing the program's numbers."""
    states = [(restore, state()) for state, restore in _generators()]
    # `catch_warnings` would make Python forget which warnings it has shown.
    filters: Any = warnings.filters
    filters.insert(0, _IGNORE_WARNINGS)
    try:
        with usage.Paused():
            yield
    finally:
        filters.remove(_IGNORE_WARNINGS)
        for restore, state in states:
            restore(state)


def _generators() -> Iterator[tuple[Any, Any]]:
    if torch := sys.modules.get("torch"):
        yield torch.get_rng_state, torch.set_rng_state
        if torch.cuda._initialized:  # A device that stands in for CUDA answers `is_initialized` too.
            yield torch.cuda.get_rng_state_all, torch.cuda.set_rng_state_all
    if numpy_random := sys.modules.get("numpy.random"):
        yield numpy_random.get_state, numpy_random.set_state
    if hasattr(random := sys.modules.get("random"), "setstate"):
        yield random.getstate, random.setstate  # type: ignore[union-attr]


def _is_instance(value: Any, classes: dict[str, str]) -> bool:
    """Tell whether the value has one of these classes, which are listed by module. It imports none."""
    return any(
        isinstance(value, getattr(sys.modules.get(module), name, ()))
        for module, names in classes.items()
        for name in names.split()
    )


def _copied(value: Any, writes: bool, leaves: list[Any] | None) -> Any:
    """Copy what a call may write to. The copies of tensors that need a gradient go into `leaves`."""
    if isinstance(value, _CONSTANTS) or _is_instance(value, _CONSTANT_CLASSES):
        return value
    if type(value) in (list, tuple, set):
        return type(value)(_copied(item, writes, leaves) for item in value)
    if type(value) is dict:
        return {key: _copied(item, writes, leaves) for key, item in value.items()}
    if _is_instance(value, {"torch": "Tensor"}):
        if leaves is None or not value.requires_grad:
            return value.detach().clone() if writes else value.detach()
        leaves.append(value.detach().requires_grad_())
        return leaves[-1].clone()
    if _is_instance(value, {"numpy": "ndarray"}):
        return value.copy(order="K") if writes else value
    if _is_instance(value, _CLASSES_WITH_COPY):
        return value.copy() if writes else value
    if _is_instance(value, {"pandas.core.strings.accessor": "StringMethods"}):
        return value
    raise CannotCopy


def _gradients(value: Any, leaves: list[Any]) -> list[Any]:
    parts = value if isinstance(value, (list, tuple)) else [value]
    sums = [part.sum() for part in parts if getattr(part, "requires_grad", False)]
    return list(sys.modules["torch"].autograd.grad(sums, leaves, allow_unused=True)) if sums else []


def _as_array(value: Any) -> Any:
    """Give a tensor or an array with the same numbers, or None."""
    if _is_instance(value, {"torch": "Tensor"}):
        return value.detach().to_dense() if value.is_sparse else value.detach()
    if isinstance(value, numbers.Number) or _is_instance(value, {"numpy": "ndarray generic", **_CLASSES_WITH_COPY}):
        numpy = sys.modules.get("numpy")
        return numpy.asarray(value) if numpy else None
    return None


def _difference_of_arrays(first: Any, second: Any, left: Any, right: Any) -> tuple[str, str] | None:
    """`left` and `right` hold the numbers of `first` and `second`."""
    size = math.prod(left.shape)
    if left.shape != right.shape and not size == math.prod(right.shape) == 1:
        return f"a result of shape {tuple(left.shape)}", f"a result of shape {tuple(right.shape)}"
    if type(left) is not type(right):  # One is a number, and the other a tensor.
        return difference(left.tolist(), right.tolist()) if size == 1 else (_text(first), _text(second))
    left, right = left.reshape(-1), right.reshape(-1)
    position = _first_unequal(left, right)
    if position is None:
        return None
    where = f" as element {position} of {size}" if size > 1 else ""
    return tuple(f"{_text(side[position : position + 1].tolist()[0])}{where}" for side in (left, right))  # type: ignore[return-value]


def _first_unequal(left: Any, right: Any) -> int | None:
    """Give the first position at which two flat arrays differ by more than rounding."""
    library = sys.modules["torch" if _is_instance(left, {"torch": "Tensor"}) else "numpy"]
    unequal = (left != right) & ((left == left) | (right == right))  # Two NaNs are the same.
    if not unequal.any():
        return None
    if "float" in str(left.dtype) and "float" in str(right.dtype):
        finite = library.isfinite(left) & library.isfinite(right)
        if left.dtype != right.dtype:  # One computation in two precisions.
            unequal &= ~finite
        elif finite.any():
            with unnoticed():
                scale = abs(left) + min(float(abs(left[finite]).max()), 1)
                unequal &= ~(finite & (abs(left - right) <= _ROUNDINGS * library.finfo(left.dtype).eps * scale))
    positions = library.where(unequal)[0]
    return int(positions[0]) if len(positions) else None


def _text(value: Any) -> str:
    text = " ".join(repr(value).split())
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."
