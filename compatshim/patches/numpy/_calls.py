"""NumPy calls and names that need more than a new spelling."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np


def linspace(stock: Any, start: Any, stop: Any, num: Any, *args: Any, **kwargs: Any) -> Any:
    return stock(start, stop, int(num), *args, **kwargs)


def fromstring(stock: Any, string: Any, dtype: Any = float, count: int = -1, sep: str = "") -> Any:
    """Unlike frombuffer's, its result could be written to."""
    return np.frombuffer(string.encode() if isinstance(string, str) else string, dtype, count).copy()


class _Casts:
    """`np.cast[dtype](values)`."""

    def __getitem__(self, dtype: Any) -> Any:
        return functools.partial(np.array, dtype=np.dtype(dtype).type)


cast = _Casts()
