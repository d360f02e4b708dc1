"""Reduces a value to a few numbers by which it can be compared across releases.

A summary is a list of parts. Numbers that may differ by rounding give {"shape", "norm", "sums", "exact"}, and anything
else gives {"digest"}. Making one has no effect on the value, its gradient or any random state.
"""

import itertools
import sys
import zlib
from typing import Any, Dict, Iterator, List

Part = Dict[str, Any]

SUMS = 16
_MOST_PARTS = 24
_MOST_ITEMS = 20_000
#: Of a larger array, evenly spaced elements are taken.
_MOST_ELEMENTS = 2**20


def summary(value: Any) -> List[Part]:
    return list(itertools.islice(_parts(value, 3), _MOST_PARTS))


def is_a(value: Any, module: str, name: str) -> bool:
    """Imports nothing, and does not ask the value for its class."""
    kind = vars(sys.modules[module]).get(name) if module in sys.modules else None
    return isinstance(kind, type) and issubclass(type(value), kind)


def attributes_of(value: Any) -> Any:
    """Returns the value's own attributes, without running a `__getattr__` of its class."""
    try:
        return object.__getattribute__(value, "__dict__")
    except AttributeError:
        return {}


def tensors_in(value: Any, depth: int = 2) -> Iterator[Any]:
    """Yields NumPy's arrays too."""
    if is_a(value, "torch", "Tensor") or is_a(value, "numpy", "ndarray"):
        yield value
    elif depth and isinstance(value, (list, tuple, dict)):
        for item in itertools.islice(value.values() if isinstance(value, dict) else value, _MOST_PARTS):
            yield from tensors_in(item, depth - 1)


def _parts(value: Any, depth: int) -> Iterator[Part]:
    if is_a(value, "torch", "Tensor"):
        yield _of_tensor(value)
    elif is_a(value, "numpy", "ndarray"):
        yield _of_array(value)
    elif is_a(value, "torch.nn", "Module") and "_parameters" in vars(value):
        yield from map(_of_tensor, value.parameters())
    elif is_a(value, "torch.optim", "Optimizer"):
        for group in vars(value).get("param_groups", []):
            settings = [group.get(name) or 0 for name in ("lr", "weight_decay", "momentum", "eps")]
            for setting in [*settings, *group.get("betas", ())]:
                yield dict(number(setting), kind="setting")
    elif is_a(attributes_of(value).get("optimizer"), "torch.optim", "Optimizer") and depth == 3:
        yield from _parts(value.optimizer, 0)  # A scheduler.
    elif is_a(value, "PIL.Image", "Image"):
        is_read = not vars(value).get("tile") and not vars(value).get("_tile")
        if is_read:
            yield {"digest": zlib.crc32(value.tobytes()), "kind": "image"}
    elif is_a(value, "pandas", "Series"):
        yield from (_of_array(value.index.values), _of_array(value.values))
    elif is_a(value, "pandas", "DataFrame"):
        yield _of_array(value.index.values)
        yield from (_of_array(value.iloc[:, at].values) for at in range(value.shape[1]))
    elif type(value).__module__.startswith("scipy.sparse") and hasattr(value, "nnz"):
        columns = sys.modules["numpy"].arange(value.shape[1]) % 101 + 1.0
        yield _of_array(value.copy().tocsr().dot(columns))
    elif isinstance(value, (list, tuple, dict)) and depth:
        yield from _of_container(value, depth)


def number(value: Any) -> Part:
    value = float(value)
    is_finite = abs(value) < float("inf")
    return {"shape": [], "norm": abs(value) if is_finite else 0, "sums": [value if is_finite else 0], "exact": False}


def _of_container(value: Any, depth: int) -> Iterator[Part]:
    words: List[str] = []
    others: List[Any] = []
    _flatten(value, depth, words, others)
    if words:
        has_text = any(word.startswith("'") for word in words)
        yield {"digest": zlib.crc32(" ".join(words).encode("utf-8", "replace")), "kind": "text" if has_text else "ints"}
    for item in others[:_MOST_PARTS]:
        yield from _parts(item, 0)


def _flatten(value: Any, depth: int, words: List[str], others: List[Any]) -> None:
    """Leaves out floats, and text in a dict's values: those are mostly times, scores and the names of logs."""
    if isinstance(value, dict):
        pairs = itertools.islice(dict.items(value), _MOST_ITEMS)
        items = [it for key, item in pairs for it in ([key] if isinstance(item, str) else [key, item])]
    else:
        items = value[:_MOST_ITEMS]
    for item in items:
        if len(words) + len(others) >= _MOST_ITEMS:
            return
        if isinstance(item, int) or is_a(item, "numpy", "integer"):
            words.append(str(int(item)))
        elif isinstance(item, str):
            words.append("'" + item)
        elif not isinstance(item, (list, tuple, dict)):
            others.append(item)
        elif depth > 1:
            _flatten(item, depth - 1, words, others)


def _of_tensor(tensor: Any) -> Part:
    torch = sys.modules["torch"]
    shape, tensor = list(tensor.shape), tensor.detach()
    if tensor.is_sparse:
        tensor = tensor.coalesce()._values()
    if tensor.dtype in (getattr(torch, "complex64", None), getattr(torch, "complex128", None)):
        tensor = torch.view_as_real(tensor)
    flat = tensor.reshape(-1)
    flat = flat[:: len(flat) // _MOST_ELEMENTS + 1].double()
    return _of_numbers(flat, shape, not tensor.is_floating_point(), lambda count: torch.arange(count).long())


def _of_array(array: Any) -> Part:
    numpy = sys.modules["numpy"]
    array = numpy.asarray(array)
    flat = array.reshape(-1)[:: array.size // _MOST_ELEMENTS + 1]
    if array.dtype.kind not in "biuf":
        return next(_of_container(flat[:_MOST_ITEMS].tolist(), 2), {"digest": 0, "kind": "text"})
    return _of_numbers(flat.astype("float64"), list(array.shape), array.dtype.kind != "f", numpy.arange)


def _of_numbers(flat: Any, shape: List[int], is_exact: bool, arange: Any) -> Part:
    """Takes a float64 tensor or array. Each element goes into one of the sums, with a weight that its place decides."""
    flat = flat * 1
    flat[flat != flat] = 0
    flat[abs(flat) > 1e30] = 0
    places = arange(len(flat)) + 1
    weights = (places * places * 7919 + places * 104729) % 65521
    weighted = flat * ((weights.double() if hasattr(weights, "double") else weights) / 32760.0 - 1)
    sums = [float(weighted[start::SUMS].sum()) for start in range(min(SUMS, len(flat)))]
    return {"shape": shape, "norm": float((flat * flat).sum()) ** 0.5, "sums": sums, "exact": is_exact}


def random_states() -> Dict[str, int]:
    """Digests the start of each generator's state, which changes with every draw and is alike in all releases."""
    states = {}
    generator = getattr(sys.modules.get("torch"), "default_generator", None)
    if generator is not None:
        states["torch"] = generator.get_state()[8:64].tolist()
    if hasattr(sys.modules.get("numpy.random"), "get_state"):
        state = sys.modules["numpy.random"].get_state()
        states["NumPy"] = [*state[1][:2].tolist(), state[2]]
    if hasattr(sys.modules.get("random"), "getstate"):
        state = sys.modules["random"].getstate()[1]
        states["Python"] = [*state[:2], state[-1]]
    return {name: zlib.crc32(repr(state).encode()) for name, state in states.items()}
