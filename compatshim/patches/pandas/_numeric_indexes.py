"""The classes that pandas 1 had for an index of numbers. Its pickles name them."""

from __future__ import annotations

from typing import Any

import pandas as pd


class _ByDtype(type):
    dtype: str

    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, pd.Index) and instance.dtype == cls.dtype


class _NumericIndex(metaclass=_ByDtype):
    """Makes a plain Index."""

    dtype: str

    def __new__(cls, data: Any = None, dtype: Any = None, copy: bool = False, name: Any = None) -> Any:
        return pd.Index(list(data) if isinstance(data, range) else data, dtype=cls.dtype, copy=copy, name=name)


class Int64Index(_NumericIndex):
    dtype = "int64"


class UInt64Index(_NumericIndex):
    dtype = "uint64"


class Float64Index(_NumericIndex):
    dtype = "float64"
