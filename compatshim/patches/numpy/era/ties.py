"""The order of equal values, which changed when NumPy began to sort with vector instructions."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim import Call
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.rules import OnCall

np = deferred("numpy", globals())


def for_the_old_sort(array: Any) -> Any:
    """Return values in the same order, of a type that NumPy still sorts with its old algorithms."""
    if array.dtype.kind not in "iuf":
        return array
    if array.dtype.kind != "f" and array.dtype.itemsize == 8 and np.finfo(np.longdouble).nmant < 63:
        array = np.unique(array, return_inverse=True)[1].reshape(array.shape)  # Only the ranks fit a double.
    return array.astype(np.longdouble)


def as_numbers(value: Any) -> Any:
    """Return the array that a list, tensor or array of numbers stands for, or None."""
    if type(value).__module__.startswith(("pandas", "numpy.ma.")) or type(value).__name__ == "MaskedArray":
        return None  # These sort by a method of their own.
    array = np.asanyarray(value) if isinstance(value, (list, tuple, np.ndarray)) else None
    return array if array is not None and array.ndim and array.dtype.kind in "iuf" else None


def order_of(stock: Any, array: Any, *args: Any, **kwargs: Any) -> Any:
    return stock(for_the_old_sort(array), *args, **kwargs)


def old_argsort(stock: Any, a: Any, axis: Any = -1, kind: str | None = None, order: None = None) -> Any:
    array = as_numbers(a)
    if array is None or kind not in (None, "quicksort"):
        return None
    return partial(order_of, stock, array, axis)


def old_argpartition(stock: Any, a: Any, *args: Any, **kwargs: Any) -> Any:
    array = as_numbers(a)
    return None if array is None else partial(order_of, stock, array, *args, **kwargs)


def partitioned(array: Any, kth: Any, axis: Any) -> Any:
    return np.take_along_axis(array, order_of(np.argpartition, array, kth, axis), axis)


def old_partition(stock: Any, a: Any, kth: Any, axis: Any = -1) -> Any:
    array = as_numbers(a)
    if array is None or axis is None:
        return None if array is None else partial(partitioned, array.ravel(), kth, -1)
    if stock is np.ndarray.partition:
        return partial(lambda: np.copyto(array, partitioned(array, kth, axis)))
    return partial(partitioned, array, kth, axis)


PATCH = Behaviour(
    "numpy.era.sort_ties",
    changed="2.0",
    then="`argsort`, `argpartition` and `partition` leave equal or unsorted values in their old order.",
    now="`argsort`, `argpartition` and `partition` use vector instructions, so that order depends on the processor.",
    example="np.argsort(np.arange(14) * 7 % 3).tolist()",
    old_value="[0, 3, 6, 9, 12, 1, 4, 7, 10, 13, 2, 5, 8, 11]",
    remedy='Pass `kind="stable"`, which gives a third order, but the same on every machine.',
    rules=[
        OnCall("numpy", "argsort ndarray.argsort", old_argsort),
        OnCall("numpy", "argpartition ndarray.argpartition", old_argpartition),
        OnCall("numpy", "partition ndarray.partition", old_partition),
    ],
    finds=[Call("numpy.argsort", without="kind"), Call("numpy.argpartition")],
)
