"""Functions that rearrange a SparseTensor's entries or pick some of them. Most are its methods too."""

from __future__ import annotations

from typing import Any, Sequence

import torch
from torch import Tensor

from ._matrix import Matrix
from ._ranges import positions_in

METHODS = (
    "__narrow_diag__ fill_diag get_diag index_select index_select_nnz masked_select masked_select_nnz narrow permute "
    "remove_diag select set_diag t"
).split()
__all__ = [*METHODS, "cat"]


def with_entries(src: Matrix, row: Tensor, col: Tensor, picked: Any, sizes: Sequence[int]) -> Matrix:
    """A matrix that has the picked values of `src` at these places."""
    value = src.storage.value()
    return type(src)(row, None, col, None if value is None else value[picked], sizes, trust_data=True)


def t(src: Matrix) -> Matrix:
    row, col, _ = src.coo()
    order = src.storage.csr2csc()
    return with_entries(src, col[order], row[order], order, src.sparse_sizes()[::-1])


def index_select(src: Matrix, dim: int, idx: Tensor) -> Matrix:
    dim = dim + src.dim() if dim < 0 else dim
    row, col, value = src.coo()
    if dim == 0:
        place, picked = positions_in(src.storage.rowptr(), idx)
        return with_entries(src, place, col[picked], picked, (idx.numel(), src.size(1)))
    if dim == 1:
        place, by_column = positions_in(src.storage.colptr(), idx)
        picked = src.storage.csr2csc()[by_column]
        return with_entries(src, row[picked], place, picked, (src.size(0), idx.numel()))
    if value is None:
        raise ValueError(f"a SparseTensor without values has no dimension {dim}")
    return src.set_value(value.index_select(dim - 1, idx))


def masked_select(src: Matrix, dim: int, mask: Tensor) -> Matrix:
    return index_select(src, dim, mask.nonzero().flatten())


def narrow(src: Matrix, dim: int, start: int, length: int) -> Matrix:
    start = start + src.size(dim) if start < 0 else start
    return index_select(src, dim, torch.arange(start, start + length, device=src.device()))


def select(src: Matrix, dim: int, idx: int) -> Matrix:
    return narrow(src, dim, idx, 1)


def __narrow_diag__(src: Matrix, start: Sequence[int], length: Sequence[int]) -> Matrix:
    """One block of a matrix that `cat` joined along both axes."""
    rows = narrow(src, 0, int(start[0]), int(length[0]))
    row, col, _ = rows.coo()
    return with_entries(rows, row, col - start[1], slice(None), length)


def permute(src: Matrix, perm: Tensor) -> Matrix:
    return index_select(index_select(src, 0, perm), 1, perm)


def index_select_nnz(src: Matrix, idx: Tensor, layout: str | None = None) -> Matrix:
    row, col, _ = src.coo()
    picked = src.storage.csc2csr()[idx] if layout == "csc" else idx
    return with_entries(src, row[picked], col[picked], picked, src.sparse_sizes())


def masked_select_nnz(src: Matrix, mask: Tensor, layout: str | None = None) -> Matrix:
    return index_select_nnz(src, mask[src.storage.csc2csr()] if layout == "csc" else mask)


def remove_diag(src: Matrix, k: int = 0) -> Matrix:
    row, col, _ = src.coo()
    return masked_select_nnz(src, row + k != col)


def set_diag(src: Matrix, values: Any = None, k: int = 0) -> Matrix:
    """A matrix without values stays without."""
    row, col, value = remove_diag(src, k).coo()
    first = max(-k, 0)
    diagonal = torch.arange(first, max(first, min(src.size(0), src.size(1) - k)), device=row.device)
    if value is not None:
        added = value.new_empty(diagonal.numel(), *value.shape[1:])
        added[:] = 1 if values is None else values
        value = torch.cat([value, added])
    return type(src)(torch.cat([row, diagonal]), None, torch.cat([col, diagonal + k]), value, src.sparse_sizes())


def fill_diag(src: Matrix, fill_value: float, k: int = 0) -> Matrix:
    return set_diag(src, fill_value, k)


def get_diag(src: Matrix) -> Tensor:
    row, col, _ = src.coo()
    value, on_diagonal = src._value_or_ones(), row == col
    diagonal = value.new_zeros(min(src.sparse_sizes()), *value.shape[1:])
    diagonal[row[on_diagonal]] = value[on_diagonal]
    return diagonal


def cat(tensors: Sequence[Matrix], dim: int | Sequence[int]) -> Matrix:
    """`dim=(0, 1)` joins them as the blocks of a diagonal."""
    first = tensors[0]
    axes = sorted(axis + first.dim() if axis < 0 else axis for axis in ([dim] if isinstance(dim, int) else dim))
    if axes not in ([0], [1], [0, 1]):
        if len(axes) > 1 or not 1 < axes[0] < first.dim():
            raise IndexError(f"cannot join SparseTensors of {first.dim()} dimensions along {dim}")
        return first.set_value(torch.cat([it.storage.value() for it in tensors], axes[0] - 1))
    indices: list[list[Tensor]] = [[], []]
    sizes = [0, 0]
    for part in tensors:
        for axis, index in enumerate(part.coo()[:2]):
            offset = sizes[axis] if axis in axes else 0
            indices[axis].append(index + offset)
            sizes[axis] = max(sizes[axis], offset + part.size(axis))
    value = torch.cat([it.storage.value() for it in tensors]) if all(it.has_value() for it in tensors) else None
    return type(first)(torch.cat(indices[0]), None, torch.cat(indices[1]), value, sizes)
