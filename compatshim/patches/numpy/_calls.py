"""NumPy calls and names that need more than a new spelling."""

from __future__ import annotations

import functools
import sys
from typing import Any

import numpy as np


def linspace(stock: Any, start: Any, stop: Any, num: Any, *args: Any, **kwargs: Any) -> Any:
    return stock(start, stop, int(num), *args, **kwargs)


def fromstring(stock: Any, string: Any, dtype: Any = float, count: int = -1, sep: str = "") -> Any:
    """Unlike frombuffer's, its result could be written to."""
    return np.frombuffer(string.encode() if isinstance(string, str) else string, dtype, count).copy()


#: `np.cast[dtype](values)`. A plain dict, so that its pickle names nothing of ours.
cast = {
    key: functools.partial(np.array, dtype=np.dtype(name).type)
    for name in [*np.typecodes["AllInteger"], *np.typecodes["AllFloat"], "?", "int", "float", "complex"]
    for key in (name, np.dtype(name), np.dtype(name).name, np.dtype(name).type, np.dtype(name).str[1:])
}
cast.update({kind: cast[np.dtype(kind)] for kind in (bool, int, float, complex)})


def histogram(stock: Any, /, *args: Any, normed: Any, **options: Any) -> Any:
    """With bins of unequal widths, `normed` was no density."""
    if not normed or options.get("density") is not None:
        return stock(*args, **options)
    counts, edges = stock(*args, **options)
    return counts / (counts * np.diff(edges).astype(float)).sum(), edges


def histogram_of_several(stock: Any, /, *args: Any, normed: Any, **options: Any) -> Any:
    return stock(*args, **{"density": normed, **options})


def set_printoptions(stock: Any, /, *args: Any, threshold: float, **options: Any) -> None:
    stock(*args, threshold=sys.maxsize, **options)
