"""The older interface, in which a matrix of m rows and n columns is an index of shape (2, entries) and its values."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from ..torch_scatter._scatter import scatter_sum
from . import _arithmetic
from ._tensor import SparseTensor

__all__ = "coalesce eye from_scipy from_torch_sparse spadd spmm spspmm to_scipy to_torch_sparse transpose".split()


def _taken_apart(matrix: Any) -> tuple[Tensor, Any]:
    row, col, value = matrix.coo()
    return torch.stack([row, col]), value


def coalesce(index: Tensor, value: Tensor | None, m: int, n: int, op: str = "add") -> tuple[Tensor, Any]:
    return _taken_apart(SparseTensor.from_edge_index(index, value, (m, n)).coalesce(op))


def transpose(index: Tensor, value: Tensor | None, m: int, n: int, coalesced: bool = True) -> tuple[Tensor, Any]:
    swapped = torch.stack([index[1], index[0]])
    return coalesce(swapped, value, n, m) if coalesced else (swapped, value)


def eye(m: int, dtype: Any = None, device: Any = None) -> tuple[Tensor, Any]:
    return _taken_apart(SparseTensor.eye(m, dtype=dtype, device=device))


def spadd(indexA: Tensor, valueA: Tensor, indexB: Tensor, valueB: Tensor, m: int, n: int) -> tuple[Tensor, Any]:
    return coalesce(torch.cat([indexA, indexB], 1), torch.cat([valueA, valueB]), m, n)


def spmm(index: Tensor, value: Tensor, m: int, n: int, matrix: Tensor) -> Tensor:
    matrix = matrix.unsqueeze(1) if matrix.dim() == 1 else matrix
    assert matrix.size(-2) == n, f"the dense matrix has {matrix.size(-2)} rows, not {n}"
    return scatter_sum(value.unsqueeze(-1) * matrix[..., index[1], :], index[0], -2, None, m)


def spspmm(
    indexA: Tensor, valueA: Any, indexB: Tensor, valueB: Any, m: int, k: int, n: int, coalesced: bool = False
) -> tuple[Tensor, Any]:
    left = SparseTensor.from_edge_index(indexA, valueA, (m, k))
    return _taken_apart(_arithmetic.spspmm(left, SparseTensor.from_edge_index(indexB, valueB, (k, n))))


def to_torch_sparse(index: Tensor, value: Tensor, m: int, n: int) -> Tensor:
    return torch.sparse_coo_tensor(index, value, (m, n))


def from_torch_sparse(A: Tensor) -> tuple[Tensor, Tensor]:
    return A.indices(), A.values()


def to_scipy(index: Tensor, value: Tensor, m: int, n: int) -> Any:
    import scipy.sparse

    return scipy.sparse.coo_matrix((value.detach().numpy(), tuple(index.numpy())), (m, n))


def from_scipy(A: Any) -> tuple[Tensor, Tensor]:
    entries = A.tocoo()
    row, col, value = map(torch.from_numpy, (entries.row, entries.col, entries.data))
    return torch.stack([row, col]).long(), value
