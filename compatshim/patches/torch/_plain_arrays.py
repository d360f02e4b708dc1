"""NumPy's part of reading inert data.

NumPy's own unpickling believes what a file says about a dtype, and would take bytes for pointers to objects.
So the file never gets hold of NumPy's constructors, and each dtype is built anew from its description.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ._refusal import Refused, require


def _array_class(*args: Any) -> None:
    raise Refused("a call of numpy.ndarray")


def _reconstruct(array_class: Any, *placeholder: Any) -> Any:
    require(array_class is _array_class, "a subclass of numpy.ndarray")
    return np.empty(0, np.int8)


def _dtype(code: Any, *options: Any) -> Any:
    require(type(code) is str and code.isalnum(), "an odd dtype")
    return np.dtype(code, False, True)


def _from_buffer(data: Any, dtype: Any, shape: Any, order: Any) -> Any:
    return np.frombuffer(bytearray(data), dtype).reshape(shape, order=order)  # frombuffer refuses objects.


def _scalar(dtype: Any, data: Any) -> Any:
    require(isinstance(dtype, np.dtype) and not dtype.hasobject, "a NumPy scalar that holds an object")
    data = data.encode("latin1") if isinstance(data, str) else data  # As Python 2 wrote it.
    return np.frombuffer(bytearray(data), dtype)[0] if dtype.itemsize else dtype.type()


_FUNCTIONS = {
    "ndarray": _array_class,
    "dtype": _dtype,
    "_reconstruct": _reconstruct,
    "scalar": _scalar,
    "_frombuffer": _from_buffer,
}


def find(module: str, name: str) -> Any:
    """NumPy 1 and 2 keep these in modules of different names, so only the name counts."""
    if name in _FUNCTIONS:
        return _FUNCTIONS[name]
    number_type = vars(np).get(name) if module == "numpy" else None
    require(isinstance(number_type, type) and issubclass(number_type, (np.number, np.bool_)), f"{module}.{name}")
    return number_type


def set_state(target: Any, state: Any) -> None:
    require(type(state) is tuple, "an odd NumPy object")
    if isinstance(target, np.dtype):
        # Only a dtype that `_dtype` made may change, and it keeps its kind, its size and whether it holds objects.
        described = _described_dtype(target, *state[1:])
        is_alike = all(getattr(described, it) == getattr(target, it) for it in ("kind", "itemsize", "hasobject"))
        require(is_alike and not target.isbuiltin, "an odd dtype")
        target.__setstate__(described.__reduce__()[2])
        return
    require(type(target) is np.ndarray and not target.size, "changing a NumPy object")
    shape, dtype, is_fortran, data = state[-4:]
    require(isinstance(dtype, np.dtype), "an odd array")
    require(not dtype.hasobject or (type(data) is list and len(data) == math.prod(shape)), "an odd array")
    target.__setstate__((1, shape, dtype, is_fortran, data))


def _described_dtype(base: Any, order: str, subarray: Any, names: Any, fields: Any, size: int, *rest: Any) -> Any:
    if names:
        formats, offsets = zip(*(fields[name][:2] for name in names))
        return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})
    if subarray:
        return np.dtype(subarray)
    if base.kind in "mM":
        unit, count = rest[2][1][:2]
        unit = unit.decode() if isinstance(unit, bytes) else unit
        base = base if unit == "generic" else np.dtype(f"{base.kind}8[{count}{unit}]")
    return base.newbyteorder(order)
