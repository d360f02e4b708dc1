"""`.ix`, which took labels, and took integers as positions on an axis that has no integer labels."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd


def _is_by_position(key: Any, axis: Any) -> bool:
    if axis.inferred_type in ("integer", "mixed-integer", "floating", "mixed-integer-float"):
        return False
    if isinstance(key, slice):
        return all(end is None or pd.api.types.is_integer(end) for end in (key.start, key.stop))
    return bool(np.asarray(key).dtype.kind in "iu")


class MixedIndexer:
    def __init__(self, table: Any) -> None:
        if any(isinstance(axis, pd.MultiIndex) for axis in table.axes):
            raise AttributeError("`ix` is not rebuilt for a MultiIndex; use `loc` or `iloc`")
        self.table = table

    def _resolve(self, key: Any) -> tuple[Any, Any]:
        """`iloc` or `loc`, and the key for it."""
        keys = key if isinstance(key, tuple) else (key,)
        if len(keys) > self.table.ndim:
            raise pd.errors.IndexingError("Too many indexers")
        by_position = [_is_by_position(part, axis) for part, axis in zip(keys, self.table.axes)]
        if all(by_position):
            return self.table.iloc, key
        labels = []
        for part, axis, is_position in zip(keys, self.table.axes, by_position):
            if is_position and not axis.is_unique:
                raise pd.errors.IndexingError("`ix` is not rebuilt for positions among repeated labels; use `iloc`")
            labels.append(axis[part] if is_position else part)
        return self.table.loc, tuple(labels) if len(labels) > 1 else labels[0]

    def __getitem__(self, key: Any) -> Any:
        indexer, key = self._resolve(key)
        return indexer[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        indexer, key = self._resolve(key)
        indexer[key] = value


frame_ix = series_ix = property(MixedIndexer)
