"""The entries of a sparse matrix, sorted by row and column. The attributes are those that real pickles hold."""

from __future__ import annotations

import copy
from typing import Any, Callable

import torch
from torch import Tensor

from ..torch_scatter._segment_coo import segment_coo
from ._ranges import ind2ptr, ptr2ind, stable_order, starts_of_runs

__all__ = ["SparseStorage"]

_CACHES = "rowcount", "colptr", "colcount", "csr2csc", "csc2csr"


class SparseStorage:
    def __init__(
        self,
        row: Tensor | None = None,
        rowptr: Tensor | None = None,
        col: Tensor | None = None,
        value: Tensor | None = None,
        sparse_sizes: Any = None,
        rowcount: Tensor | None = None,
        colptr: Tensor | None = None,
        colcount: Tensor | None = None,
        csr2csc: Tensor | None = None,
        csc2csr: Tensor | None = None,
        is_sorted: bool = False,
        trust_data: bool = False,
    ) -> None:
        assert col is not None and (row is not None or rowptr is not None), "needs col, and row or rowptr"
        for index in row, rowptr, col:
            assert index is None or (index.dtype == torch.long and index.dim() == 1), "an index is an int64 vector"
        for entries in row, value:
            assert entries is None or entries.size(0) == col.numel(), "row, col and value differ in length"
        height, width = (None, None) if sparse_sizes is None else sparse_sizes
        if rowptr is not None:
            assert height in (None, rowptr.numel() - 1), "rowptr does not fit sparse_sizes"
            height = rowptr.numel() - 1
        self._sparse_sizes = _extent(row, height, trust_data), _extent(col, width, trust_data)
        self._row, self._rowptr, self._col, self._value = (
            None if it is None else it.contiguous() for it in (row, rowptr, col, value)
        )
        self._rowcount, self._colptr, self._colcount = rowcount, colptr, colcount
        self._csr2csc, self._csc2csr = csr2csc, csc2csr
        if not is_sorted:
            self._sort()

    def _keys(self) -> Tensor:
        return self.row() * self._sparse_sizes[1] + self.col()

    def _sort(self) -> None:
        keys = self._keys()
        if (keys[1:] < keys[:-1]).any():
            order = stable_order(keys)
            self._row, self._col = self.row()[order], self.col()[order]
            self._value = None if self._value is None else self._value[order]
            self._csr2csc = self._csc2csr = None

    def _cached(self, name: str, compute: Callable[[], Tensor]) -> Tensor:
        if getattr(self, name) is None:
            setattr(self, name, compute())
        return getattr(self, name)

    def row(self) -> Tensor:
        return self._cached("_row", lambda: ptr2ind(self._rowptr, self.col().numel()))

    def rowptr(self) -> Tensor:
        return self._cached("_rowptr", lambda: ind2ptr(self._row, self._sparse_sizes[0]))

    def col(self) -> Tensor:
        return self._col

    def value(self) -> Tensor | None:
        return self._value

    def rowcount(self) -> Tensor:
        return self._cached("_rowcount", lambda: self.rowptr()[1:] - self.rowptr()[:-1])

    def colptr(self) -> Tensor:
        return self._cached("_colptr", lambda: ind2ptr(self.col()[self.csr2csc()], self._sparse_sizes[1]))

    def colcount(self) -> Tensor:
        return self._cached("_colcount", lambda: torch.bincount(self.col(), minlength=self._sparse_sizes[1]))

    def csr2csc(self) -> Tensor:
        return self._cached("_csr2csc", lambda: stable_order(self.col()))

    def csc2csr(self) -> Tensor:
        return self._cached("_csc2csr", lambda: self.csr2csc().argsort())

    def has_value(self) -> bool:
        return self._value is not None

    def sparse_sizes(self) -> tuple[int, int]:
        return self._sparse_sizes

    def sparse_size(self, dim: int) -> int:
        return self._sparse_sizes[dim]

    def set_value_(self, value: Tensor | None, layout: str | None = None) -> SparseStorage:
        if value is not None:
            assert value.size(0) == self.col().numel(), "there is one value for each entry"
            value = (value[self.csc2csr()] if layout == "csc" else value).contiguous()
        self._value = value
        return self

    def set_value(self, value: Tensor | None, layout: str | None = None) -> SparseStorage:
        return self.copy().set_value_(value, layout)

    def is_coalesced(self) -> bool:
        return bool(starts_of_runs(self._keys()).all())

    def coalesce(self, reduce: str = "add") -> SparseStorage:
        is_first = starts_of_runs(self._keys())
        if is_first.all():
            return self
        value = None if self._value is None else segment_coo(self._value, is_first.cumsum(0) - 1, reduce=reduce)
        row, col = self.row()[is_first], self.col()[is_first]
        return SparseStorage(row, None, col, value, self._sparse_sizes, is_sorted=True, trust_data=True)

    def fill_cache_(self) -> SparseStorage:
        for name in ("row", "rowptr", *_CACHES):
            getattr(self, name)()
        return self

    def clear_cache_(self) -> SparseStorage:
        vars(self).update({f"_{name}": None for name in _CACHES})
        return self

    def copy(self) -> SparseStorage:
        return copy.copy(self)

    def _map(self, change: Callable[[Tensor], Tensor]) -> SparseStorage:
        changed = self.copy()
        vars(changed).update({name: change(it) for name, it in vars(self).items() if isinstance(it, Tensor)})
        return changed


def _extent(index: Any, given: int | None, trust_data: bool) -> int:
    if given is not None and (trust_data or index is None):
        return int(given)
    needed = int(index.max()) + 1 if index.numel() else 0
    assert given is None or needed <= given, f"index {needed - 1} is out of range for size {given}"
    return needed if given is None else int(given)
