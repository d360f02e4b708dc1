"""NumPy 1 let the value of a scalar decide the dtype of a result; NumPy 2 looks only at types."""

from __future__ import annotations

import sys
from functools import partial
from typing import Any

from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.rules import OnCall, OnOperator, OnStore

np = deferred("numpy", globals())

PYTHON_DTYPES = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}
CATEGORIES = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 2}
UFUNCS = "add subtract multiply divide true_divide floor_divide mod remainder power maximum minimum clip"
SMALL_INTEGERS = "uint8 int8 uint16 int16 uint32 int32 uint64"


def smallest_dtype(scalar: Any, beside: Any) -> Any:
    dtype = np.min_scalar_type(scalar)
    if dtype.kind == "u" and beside.kind == "i" and scalar <= np.iinfo(f"i{dtype.itemsize}").max:
        return np.dtype(f"i{dtype.itemsize}")
    return dtype


def old_result_type(operands: Any) -> Any:
    """None unless all are NumPy's or Python's numbers, and some are scalars."""
    arrays, scalars = [], []
    for operand in operands:
        if type(operand) in PYTHON_DTYPES:
            scalars.append((operand, np.dtype(PYTHON_DTYPES[type(operand)])))
        elif not isinstance(operand, (np.ndarray, np.generic)) or operand.dtype.kind not in CATEGORIES:
            return None
        elif operand.ndim:
            arrays.append(operand.dtype)
        else:
            scalars.append((operand, operand.dtype))
    if not scalars:
        return None
    result = np.result_type(*arrays) if arrays else None
    if result is None or max(CATEGORIES[dtype.kind] for _, dtype in scalars) > CATEGORIES[result.kind]:
        return np.result_type(*arrays, *[dtype for _, dtype in scalars])
    return np.result_type(result, *[smallest_dtype(scalar, result) for scalar, _ in scalars])


def is_settled(left: Any, right: Any) -> bool:
    """The common cases, which are the same in both, told quickly."""
    if type(left) is np.ndarray and left.ndim:
        if type(right) is np.ndarray:
            return bool(right.ndim)
        return left.dtype.kind == "f" and type(right) in (int, float) and left.itemsize > 2 and -1e38 < right < 1e38
    return type(left) in WIDE and type(right) in WIDE


WIDE: set[type] = {int, float}


def as_scalars_of(dtype: Any, operands: Any) -> list[Any]:
    """Today a NumPy scalar's own dtype counts, so one of the old result's dtype gives the old result."""
    return [it if getattr(it, "ndim", 0) else dtype.type(it) for it in operands]


def promote(stock: Any, *operands: Any, **options: Any) -> Any:
    if options or (len(operands) == 2 and is_settled(*operands)) or is_compiling():
        return None
    dtype = old_result_type(operands)
    if dtype is None or dtype.kind == "O" or any(type(it) is int and not -(2**63) <= it < 2**63 for it in operands):
        return None
    if dtype == np.result_type(*operands):
        return None
    if stock.__name__.startswith("i") and isinstance(operands[0], np.ndarray):  # In place, so it has to stay the array.
        return partial(stock, operands[0], *as_scalars_of(dtype, operands[1:]))
    return partial(stock, *as_scalars_of(dtype, operands))


def promote_to_compare(stock: Any, left: Any, right: Any) -> Any:
    """Take over where a float is rounded in another way. Integers compare alike in any dtype."""
    chosen = promote(stock, left, right)
    return chosen if chosen and np.result_type(*chosen.args).kind == "f" else None


def is_compiling() -> bool:
    compiler = sys.modules.get("torch.compiler")
    return hasattr(compiler, "is_compiling") and compiler.is_compiling()  # type: ignore[union-attr]


def promote_choices(stock: Any, condition: Any, x: Any, y: Any) -> Any:
    promoted = promote(stock, x, y)
    return promoted and partial(stock, condition, *promoted.args)


def sum_widely(stock: Any, items: Any) -> Any:
    """`sum` starts from Python's 0, which counted as an int64."""
    is_sequence = isinstance(items, (list, tuple, np.ndarray)) and len(items)
    if is_sequence and isinstance(items[0], (np.integer, np.floating)) and type(items[0]) not in WIDE:
        return partial(stock, items, np.int64(0))
    return None


def wrap_around(stock: Any, values: Any, *args: Any, **kwargs: Any) -> Any:
    dtype = stock if isinstance(stock, type) else args[0] if args else kwargs.get("dtype")
    if dtype is None or not isinstance(values, (int, list, tuple)) or np.dtype(dtype).kind not in "iu":
        return None
    wide, limits = np.array(values), np.iinfo(dtype)
    if wide.dtype.kind != "i" or (limits.min <= wide.min() and wide.max() <= limits.max):
        return None
    return partial(stock, wide.astype(dtype)[()], *args, **kwargs)


def store_wrapped(stock: Any, array: Any, index: Any, value: Any) -> Any:
    wide = np.array(value)
    return (
        partial(stock, array, index, wide.astype(array.dtype))
        if {wide.dtype.kind, array.dtype.kind} <= {"i", "u"}
        else None
    )


def as_floats(stock: Any, x: Any) -> Any:
    values = np.asanyarray(x) if isinstance(x, (int, list, tuple, np.ndarray, np.generic)) else None
    if values is None or values.dtype.kind not in "biu":
        return None
    return partial(stock, values.astype(np.result_type(values.dtype, np.float16)))


def computes_with_a_small_scalar(node: Any, source: Any) -> bool:
    if not source.symbol(node):
        return False
    values = [it for operand in source.operands(node) for it in [operand, *source.values_of(operand)]]
    names = {f"numpy.{name}" for name in f"{SMALL_INTEGERS} float16 float32".split()}
    return any(source.kind(it) == "Call" and source.name(it.func) in names for it in values)


PATCHES = [
    Behaviour(
        "numpy.era.scalar_promotion",
        changed="2.0",
        changes_values=True,
        then="The value of a scalar decides the result's dtype: `np.uint8(200) + 100` is 300, and a float32 "
        "array times "
        "`np.sqrt(2)` stays float32.",
        now="Only types decide the result's dtype: `np.uint8(200) + 100` is 44, and a float32 array times "
        "`np.sqrt(2)` is float64.",
        example="int(np.uint8(200) + 100), str((np.ones(1, np.float32) * np.sqrt(2)).dtype)",
        old_value="(300, 'float32')",
        remedy="Convert the scalar with `int` or `float`.",
        rules=[
            OnOperator("numpy", "ndarray generic", "+ - * / // % ** & | ^ << >>", promote),
            OnOperator("numpy", "ndarray generic", "< <= > >= == !=", promote_to_compare),
            OnCall("numpy", "less less_equal greater greater_equal equal not_equal", promote_to_compare),
            OnCall("numpy", f"{UFUNCS} ndarray.clip", promote),
            OnCall("numpy", "where", promote_choices),
            OnCall("builtins", "sum", sum_widely),
        ],
        apply=lambda changes, np: WIDE.update([np.float64, np.int64]),
        finds=[computes_with_a_small_scalar],
    ),
    Behaviour(
        "numpy.era.integer_wraparound",
        changed="2.0",
        then="A Python integer that does not fit its dtype wraps around.",
        now="A Python integer that does not fit its dtype is refused.",
        example="np.array([300, -1], np.uint8).tolist()",
        old_value="[44, 255]",
        remedy="Write `np.array(values).astype(dtype)`.",
        rules=[
            OnCall("numpy", f"array asarray {SMALL_INTEGERS}", wrap_around),
            OnStore("numpy", "ndarray", OverflowError, store_wrapped),
        ],
        symptoms=[r"Python integer -?\d+ out of bounds for u?int\d+"],
    ),
    Behaviour(
        "numpy.era.rounding_to_floats",
        changed="2.1",
        then="`floor`, `ceil` and `trunc` of integers give floats.",
        now="`floor`, `ceil` and `trunc` of integers give integers.",
        example="np.floor(np.array([1])).tolist()",
        old_value="[1.0]",
        remedy="Convert the argument to float.",
        rules=[OnCall("numpy", "floor ceil trunc", as_floats)],
    ),
]
