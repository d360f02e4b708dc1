"""What NumPy turned into an array, and an array into."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim import Call
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.rules import OnCall, OnOperator, OnStore, OnValue

np = deferred("numpy", globals())

CONSTRUCTORS = "array asarray asanyarray"
#: These convert their first argument, and did something useful with a ragged one.
TAKE_AN_ARRAY = (
    "shape size ndim delete sum squeeze ravel reshape copy unique take array_split split transpose expand_dims"
)
STACKERS = "stack vstack hstack dstack column_stack"
TOO_DEEP = 4


def is_ragged(values: Any) -> bool:
    if not isinstance(values, (list, tuple)) or not values:
        return False
    try:
        np.shape(values)
    except ValueError:
        return True
    return False


def of_objects(values: Any) -> Any:
    try:
        return np.array(values, dtype=object)
    except ValueError:  # The items are arrays whose first dimensions agree.
        array = np.empty(len(values), dtype=object)
        for position, item in enumerate(values):
            array[position] = item
        return array


def construct(stock: Any, values: Any, kwargs: Any) -> Any:
    """Make the array, of objects if it must be. Trying first spares a regular list a second conversion."""
    try:
        return stock(values, **kwargs)
    except ValueError:
        if not is_ragged(values):
            raise
    return stock(of_objects(values), **kwargs)


def ragged_construction(stock: Any, values: Any, **kwargs: Any) -> Any:
    if not isinstance(values, (list, tuple)) or kwargs.get("dtype") is not None:
        return None
    kinds = set(map(type, values))
    return None if kinds <= {int, float, bool, str} else partial(construct, stock, values, kwargs)


def ragged_argument(position: int) -> Any:
    def action(stock: Any, *args: Any, **kwargs: Any) -> Any:
        if not is_ragged(args[position]):
            return None
        return partial(stock, *args[:position], of_objects(args[position]), *args[position + 1 :], **kwargs)

    return action


def ragged_parts(stock: Any, parts: Any, *args: Any, **kwargs: Any) -> Any:
    if not (isinstance(parts, (list, tuple)) and any(map(is_ragged, parts))):
        return None
    return partial(stock, [of_objects(part) if is_ragged(part) else part for part in parts], *args, **kwargs)


def ragged_members(stock: Any, file: Any, *args: Any, **kwargs: Any) -> Any:
    if not any(map(is_ragged, [*args, *kwargs.values()])):
        return None
    members = {name: of_objects(it) if is_ragged(it) else it for name, it in kwargs.items()}
    return partial(stock, file, *[of_objects(it) if is_ragged(it) else it for it in args], **members)


def copy_if_needed(stock: Any, *args: Any, copy: Any = True, **kwargs: Any) -> Any:
    return partial(stock, *args, copy=None, **kwargs) if copy is not None and not copy else None


def from_any_iterable(stock: Any, arrays: Any, *args: Any, **kwargs: Any) -> Any:
    return None if hasattr(arrays, "__getitem__") else partial(stock, list(arrays), *args, **kwargs)


def sum_of_a_generator(stock: Any, values: Any) -> Any:
    return partial(sum, values) if type(values).__name__ == "generator" else None


def has_one_element(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim > 0 and value.size == 1


def the_element(value: Any) -> Any:
    return value.reshape(()) if has_one_element(value) else value


def store_the_element(stock: Any, array: Any, index: Any, value: Any) -> Any:
    return partial(stock, array, index, the_element(value)) if has_one_element(value) else None


def as_tuple(index: Any) -> Any:
    return tuple(index) if type(index) is list and any(isinstance(it, (slice, type(...))) for it in index) else index


def unequal_shapes(stock: Any, left: Any, right: Any) -> Any:
    if not all(isinstance(side, (np.ndarray, list, tuple)) and not is_ragged(side) for side in (left, right)):
        return None
    sizes = zip(reversed(np.shape(left)), reversed(np.shape(right)))
    is_mismatch = any(first != second and 1 not in (first, second) for first, second in sizes)
    return partial(bool, stock.__name__ == "ne") if is_mismatch else None


class Shown:
    """A NumPy value on its way into a string."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __str__(self) -> str:
        return str(self.value)

    def __repr__(self) -> str:
        if isinstance(self.value, (np.str_, np.bytes_)):
            return repr(self.value.item())
        return repr(self.value) if isinstance(self.value, np.ndarray) else str(self.value)

    def __format__(self, specification: str) -> str:
        return format(self.value, specification)

    def __getattr__(self, name: str) -> Any:  # For "{0.dtype}".
        return getattr(self.value, name)

    def __getitem__(self, index: Any) -> Any:
        return self.value[index]

    def __float__(self) -> float:
        return float(the_element(self.value))

    def __int__(self) -> int:
        return int(the_element(self.value))


class ShownInteger(Shown):
    def __index__(self) -> int:
        return int(self)


def shown(value: Any, depth: int = 0) -> Any:
    """The value itself where it holds nothing that prints differently."""
    if isinstance(value, (np.number, np.bool_)) or (depth and isinstance(value, (np.str_, np.bytes_))):
        return ShownInteger(value) if isinstance(value, np.integer) else Shown(value)
    if type(value) not in (list, tuple, dict) or depth > TOO_DEEP:
        return value
    items = list(value.items() if type(value) is dict else value)
    if type(value) is dict:  # A key must stay what it is, for `"%(name)s" % value`.
        changed = [(key, shown(item, depth + 1)) for key, item in items]
        return dict(changed) if any(new[1] is not old[1] for new, old in zip(changed, items)) else value
    changed = [shown(item, depth + 1) for item in items]
    return type(value)(changed) if any(new is not old for new, old in zip(changed, items)) else value


def formatted_as_numbers(value: Any) -> Any:
    if type(value) is tuple and any(map(has_one_element, value)):
        return tuple(Shown(item) if has_one_element(item) else item for item in value)
    return Shown(value) if has_one_element(value) else value


PATCHES = [
    Behaviour(
        "numpy.era.lists_of_slices",
        changed="1.23",
        then="A list of slices indexes as a tuple does.",
        now="A list of slices is no index.",
        example="np.ones((2, 3))[[slice(None), slice(1)]].shape",
        old_value="(2, 1)",
        remedy="Convert it with `tuple`.",
        rules=[OnValue("numpy", "index", as_tuple)],
        symptoms=[r"only integers, slices .* are valid indices"],
    ),
    Behaviour(
        "numpy.era.ragged_arrays",
        changed="1.24",
        then="Lists of unequal lengths become an array of objects.",
        now="Lists of unequal lengths are refused.",
        example="np.array([[1, 2], [3]]).shape",
        old_value="(2,)",
        remedy="Pass `dtype=object`.",
        rules=[
            OnCall("numpy", CONSTRUCTORS, ragged_construction),
            OnCall("numpy", TAKE_AN_ARRAY, ragged_argument(0)),
            OnCall("numpy.random", "choice permutation", ragged_argument(0)),
            OnCall("numpy.random", "RandomState.choice RandomState.permutation", ragged_argument(1)),
            OnCall("numpy", "save append", ragged_argument(1)),
            OnCall("numpy", "savez savez_compressed", ragged_members),
            OnCall("numpy", "concatenate hstack", ragged_parts),
        ],
        symptoms=[r"The requested array has an inhomogeneous shape"],
    ),
    Behaviour(
        "numpy.era.stacking_iterables",
        changed="1.25",
        then="`stack` and its like take any iterable, and `==` with an array or list of another shape is False.",
        now="`stack` and its like need a sequence, and `==` with an array or list of another shape raises.",
        example="np.vstack(map(np.ones, [1, 1])).shape, np.ones(2) == []",
        old_value="((2, 1), False)",
        remedy="Pass a list, and test `.size` instead of comparing with `[]`.",
        rules=[
            OnCall("numpy", STACKERS, from_any_iterable),
            OnOperator("numpy", "ndarray", "== !=", unequal_shapes),
        ],
        symptoms=[r"arrays to stack must be passed as a \"sequence\" type"],
    ),
    Behaviour(
        "numpy.era.copy_if_needed",
        changed="2.0",
        then="`np.array(x, copy=False)` copies where it must.",
        now="`np.array(x, copy=False)` raises where it would have to copy.",
        example="np.array([1, 2], copy=False).tolist()",
        old_value="[1, 2]",
        remedy="Write `np.asarray(x)`.",
        rules=[OnCall("numpy", "array", copy_if_needed)],
        finds=[Call("numpy.array", keyword="copy")],
        symptoms=[r"Unable to avoid copy while creating an array as requested"],
    ),
    Behaviour(
        "numpy.era.scalar_repr",
        changed="2.0",
        then="A list of NumPy numbers prints as `[0.5]`, so logs and result files keep their form.",
        now="A list of NumPy numbers prints as `[np.float64(0.5)]`.",
        example="str([np.float64(0.5)])",
        old_value="'[0.5]'",
        remedy="Convert the numbers with `.item()`.",
        rules=[OnValue("numpy", "format", shown)],
    ),
    Behaviour(
        "numpy.era.sum_of_generators",
        changed="2.4",
        then="`np.sum` of a generator is Python's `sum`.",
        now="`np.sum` refuses a generator.",
        example="np.sum(i for i in range(3))",
        old_value="3",
        remedy="Write `sum`.",
        rules=[OnCall("numpy", "sum", sum_of_a_generator)],
        symptoms=[r"Calling np.sum\(generator\) is deprecated"],
    ),
    Behaviour(
        "numpy.era.one_element_arrays",
        changed="2.4",
        then="An array of one element passes for a number in `float`, `int`, `math`, `%` formats and `x[i] = array`.",
        now="Only an array without dimensions passes for a number.",
        example="float(np.array([2.5]))",
        old_value="2.5",
        remedy="Call `.item()`.",
        rules=[
            OnValue("numpy", "number", the_element),
            OnValue("numpy", "format", formatted_as_numbers),
            OnStore("numpy", "ndarray", ValueError, store_the_element),
        ],
        symptoms=[r"only 0-dimensional arrays can be converted to Python scalars"],
    ),
]
