"""Methods of NumPy's C types, which no default patch can supply, and functions whose results changed shape."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.rules import OnCall

np = deferred("numpy", globals())


def peak_to_peak(stock: Any, array: Any, *args: Any, **kwargs: Any) -> Any:
    return None if type(array) is not np.ndarray and callable(stock) else partial(np.ptp, array, *args, **kwargs)


def set_item(stock: Any, array: Any, *args: Any) -> Any:
    *index, value = args
    if len(index) == 1 and isinstance(index[0], tuple):
        return partial(array.__setitem__, index[0], value)
    if len(index) > 1:
        return partial(array.__setitem__, tuple(index), value)
    return partial(array.flat.__setitem__, index[0] if index else 0, value)


def new_byte_order(stock: Any, array: Any, order: str = "S") -> Any:
    return partial(array.view, array.dtype.newbyteorder(order))


def to_bytes(stock: Any, array: Any, *args: Any, **kwargs: Any) -> Any:
    return partial(array.tobytes, *args, **kwargs)


def as_list(stock: Any, *args: Any, **kwargs: Any) -> Any:
    def call() -> Any:
        result = stock(*args, **kwargs)
        return list(result) if type(result) is tuple else result

    return partial(call)


def flat_inverse(
    stock: Any, array: Any, return_index: bool = False, return_inverse: bool = False, *args: Any, **kwargs: Any
) -> Any:
    if not return_inverse or len(args) > 1 or kwargs.get("axis") is not None or np.ndim(array) < 2:
        return None
    return partial(stock, np.ravel(array), return_index, True, *args, **kwargs)


def nans_differ(stock: Any, *args: Any, **kwargs: Any) -> Any:
    return None if "equal_nan" in kwargs else partial(stock, *args, **kwargs, equal_nan=False)


def solve_for_vectors(stock: Any, a: Any, b: Any) -> Any:
    if np.ndim(b) < 2 or np.ndim(b) != np.ndim(a) - 1:
        return None
    return partial(lambda: stock(a, np.asarray(b)[..., None])[..., 0])


def cross_in_the_plane(stock: Any, a: Any, b: Any) -> Any:
    lengths = np.shape(a)[-1], np.shape(b)[-1]
    if 2 not in lengths:
        return None
    a, b = (np.insert(it, 2, 0, axis=-1) if np.shape(it)[-1] == 2 else it for it in (a, b))
    return partial(lambda: stock(a, b)[..., 2] if lengths == (2, 2) else stock(a, b))


def calls_a_method(*names: str) -> Any:
    def finds(node: Any, source: Any) -> bool:
        is_method = source.kind(node) == "Call" and source.kind(node.func) == "Attribute"
        return is_method and node.func.attr in names and not source.imports(source.name(node.func).partition(".")[0])

    return finds


PATCHES = [
    Behaviour(
        "numpy.era.distinct_nans",
        changed="1.21",
        changes_values=True,
        then="`unique` keeps every NaN.",
        now="`unique` keeps one NaN.",
        example="len(np.unique([np.nan, np.nan]))",
        old_value="2",
        remedy="Pass `equal_nan=False`.",
        rules=[OnCall("numpy", "unique", nans_differ)],
        probe=lambda np: np.lib.NumpyVersion(np.__version__) >= "1.24.0",  # It has the keyword.
    ),
    Behaviour(
        "numpy.era.array_methods",
        changed="2.0",
        then="Arrays have `ptp`, `itemset` and `newbyteorder`.",
        now="Arrays lack `ptp`, `itemset` and `newbyteorder`.",
        example="int(np.array([1, 5]).ptp())",
        old_value="4",
        remedy="Write `np.ptp(x)`, `x[i] = value` and `x.view(x.dtype.newbyteorder())`.",
        rules=[
            OnCall("numpy", "ndarray.ptp generic.ptp", peak_to_peak),
            OnCall("numpy", "ndarray.itemset", set_item),
            OnCall("numpy", "ndarray.newbyteorder generic.newbyteorder", new_byte_order),
        ],
        finds=[calls_a_method("ptp", "itemset")],
        symptoms=[
            r"`(ptp|itemset|newbyteorder)` was removed from the ndarray class",
            r"'numpy.ndarray' object has no attribute '(ptp|itemset|newbyteorder)'",
        ],
    ),
    Behaviour(
        "numpy.era.result_shapes",
        changed="2.0",
        changes_values=True,
        then="`meshgrid` and `gradient` give lists, the inverse of `unique` is flat, and `solve` takes a stack "
        "of vectors.",
        now="`meshgrid` and `gradient` give tuples, the inverse of `unique` has the input's shape, and `solve` "
        "takes matrices.",
        example="np.unique(np.eye(2), return_inverse=True)[1].shape, type(np.meshgrid([1], [2])).__name__",
        old_value="((4,), 'list')",
        remedy="Convert or reshape the result, and write `solve(a, b[..., None])[..., 0]`.",
        rules=[
            OnCall("numpy", "meshgrid gradient broadcast_arrays", as_list),
            OnCall("numpy", "unique", flat_inverse),
            OnCall("numpy.linalg", "solve", solve_for_vectors),
        ],
    ),
    Behaviour(
        "numpy.era.binary_strings",
        changed="2.3",
        then="Arrays have `tostring`.",
        now="Arrays lack `tostring`.",
        example="list(np.array([1], np.uint8).tostring())",
        old_value="[1]",
        remedy="Write `tobytes`.",
        rules=[OnCall("numpy", "ndarray.tostring generic.tostring", to_bytes)],
        finds=[calls_a_method("tostring")],
        symptoms=[r"'numpy.ndarray' object has no attribute 'tostring'"],
    ),
    Behaviour(
        "numpy.era.plane_cross_product",
        changed="2.5",
        then="`cross` takes vectors of two elements.",
        now="`cross` refuses vectors of two elements.",
        example="int(np.cross([1, 2], [3, 4]))",
        old_value="-2",
        remedy="Write `a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]`.",
        rules=[OnCall("numpy", "cross", cross_in_the_plane)],
        symptoms=[r"input arrays must be \(arrays of\) 3-dimensional vectors"],
    ),
]
