"""A sparse matrix whose entries may each hold a tensor, or no value at all. The other modules work on it."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from ._storage import SparseStorage


class Matrix:
    def __init__(
        self,
        row: Tensor | None = None,
        rowptr: Tensor | None = None,
        col: Tensor | None = None,
        value: Tensor | None = None,
        sparse_sizes: Any = None,
        is_sorted: bool = False,
        trust_data: bool = False,
    ) -> None:
        self.storage = SparseStorage(row, rowptr, col, value, sparse_sizes, is_sorted=is_sorted, trust_data=trust_data)

    # From and to other forms.

    @classmethod
    def from_storage(cls, storage: SparseStorage) -> Any:
        made = cls.__new__(cls)
        made.storage = storage.copy()
        return made

    @classmethod
    def from_edge_index(
        cls,
        edge_index: Tensor,
        edge_attr: Tensor | None = None,
        sparse_sizes: Any = None,
        is_sorted: bool = False,
        trust_data: bool = False,
    ) -> Any:
        return cls(edge_index[0], None, edge_index[1], edge_attr, sparse_sizes, is_sorted, trust_data)

    @classmethod
    def from_dense(cls, mat: Tensor, has_value: bool = True) -> Any:
        row, col = (mat != 0).reshape(*mat.shape[:2], -1).any(2).nonzero().t()
        return cls(row, None, col, mat[row, col] if has_value else None, mat.shape[:2])

    @classmethod
    def from_torch_sparse_coo_tensor(cls, mat: Tensor, has_value: bool = True) -> Any:
        mat = mat.coalesce()
        return cls.from_edge_index(mat.indices(), mat.values() if has_value else None, mat.shape[:2])

    @classmethod
    def from_torch_sparse_csr_tensor(cls, mat: Tensor, has_value: bool = True) -> Any:
        return cls(None, mat.crow_indices(), mat.col_indices(), mat.values() if has_value else None, mat.shape[:2])

    @classmethod
    def from_scipy(cls, mat: Any, has_value: bool = True) -> Any:
        entries = mat.tocsr().tocoo()
        row, col = (torch.from_numpy(index).long() for index in (entries.row, entries.col))
        return cls(row, None, col, torch.from_numpy(entries.data) if has_value else None, entries.shape)

    @classmethod
    def eye(
        cls,
        M: int,
        N: int | None = None,
        has_value: bool = True,
        dtype: Any = None,
        device: Any = None,
        fill_cache: bool = False,
    ) -> Any:
        sizes = M, M if N is None else N
        index = torch.arange(min(sizes), device=device)
        return cls(index, None, index, torch.ones(min(sizes), dtype=dtype, device=device) if has_value else None, sizes)

    def coo(self) -> tuple[Tensor, Tensor, Any]:
        return self.storage.row(), self.storage.col(), self.storage.value()

    def csr(self) -> tuple[Tensor, Tensor, Any]:
        return self.storage.rowptr(), self.storage.col(), self.storage.value()

    def _value_or_ones(self, dtype: Any = None) -> Tensor:
        value = self.storage.value()
        return torch.ones(self.nnz(), dtype=dtype, device=self.device()) if value is None else value

    def to_dense(self, dtype: Any = None) -> Tensor:
        value = self._value_or_ones(dtype)
        return value.new_zeros(self.sizes()).index_put(self.coo()[:2], value)

    def to_torch_sparse_coo_tensor(self, dtype: Any = None) -> Tensor:
        return torch.sparse_coo_tensor(torch.stack(self.coo()[:2]), self._value_or_ones(dtype), self.sizes())

    def to_torch_sparse_csr_tensor(self, dtype: Any = None) -> Tensor:
        return torch.sparse_csr_tensor(*self.csr()[:2], self._value_or_ones(dtype), self.sizes())

    def to_scipy(self, layout: str | None = None, dtype: Any = None) -> Any:
        import scipy.sparse

        rowptr, col, value = (it.detach().cpu().numpy() for it in (*self.csr()[:2], self._value_or_ones(dtype)))
        return scipy.sparse.csr_matrix((value, col, rowptr), self.sizes()).asformat(layout or "coo")

    # Sizes.

    def sparse_sizes(self) -> tuple[int, int]:
        return self.storage.sparse_sizes()

    def sparse_size(self, dim: int) -> int:
        return self.sparse_sizes()[dim]

    def sizes(self) -> list[int]:
        value = self.storage.value()
        return [*self.sparse_sizes(), *(() if value is None else value.shape[1:])]

    def size(self, dim: int) -> int:
        return self.sizes()[dim]

    def dim(self) -> int:
        return len(self.sizes())

    def nnz(self) -> int:
        return self.storage.col().numel()

    def numel(self) -> int:
        return self._value_or_ones().numel()

    def density(self) -> float:
        return self.nnz() / max(self.size(0) * self.size(1), 1)

    def sparsity(self) -> float:
        return 1 - self.density()

    def is_quadratic(self) -> bool:
        return self.size(0) == self.size(1)

    # Values.

    def has_value(self) -> bool:
        return self.storage.has_value()

    def set_value_(self, value: Tensor | None, layout: str | None = None) -> Any:
        self.storage.set_value_(value, layout)
        return self

    def set_value(self, value: Tensor | None, layout: str | None = None) -> Any:
        return self.copy().set_value_(value, layout)

    def fill_value_(self, fill_value: float, dtype: Any = None) -> Any:
        return self.set_value_(torch.full([self.nnz()], fill_value, dtype=dtype, device=self.device()))

    def fill_value(self, fill_value: float, dtype: Any = None) -> Any:
        return self.copy().fill_value_(fill_value, dtype)

    def is_coalesced(self) -> bool:
        return self.storage.is_coalesced()

    def coalesce(self, reduce: str = "sum") -> Any:
        return self.from_storage(self.storage.coalesce(reduce))

    def to_symmetric(self, reduce: str = "sum") -> Any:
        row, col, value = self.coo()
        value, size = None if value is None else torch.cat([value, value]), max(self.sparse_sizes())
        return type(self)(torch.cat([row, col]), None, torch.cat([col, row]), value, (size, size)).coalesce(reduce)

    def fill_cache_(self) -> Any:
        self.storage.fill_cache_()
        return self

    def clear_cache_(self) -> Any:
        self.storage.clear_cache_()
        return self

    # What a tensor has too. Here device, dtype and the like are methods.

    def copy(self) -> Any:
        return self.from_storage(self.storage)

    def clone(self) -> Any:
        return self.from_storage(self.storage._map(Tensor.clone))

    def detach_(self) -> Any:
        self._value_or_ones().detach_()
        return self

    def detach(self) -> Any:
        return self.from_storage(self.storage._map(Tensor.detach))

    def requires_grad(self) -> bool:
        return self._value_or_ones().requires_grad

    def requires_grad_(self, requires_grad: bool = True, dtype: Any = None) -> Any:
        if requires_grad or self.has_value():
            self.set_value_(self._value_or_ones(dtype).requires_grad_(requires_grad))
        return self

    def pin_memory(self) -> Any:
        return self.from_storage(self.storage._map(Tensor.pin_memory))

    def share_memory_(self) -> Any:
        self.storage._map(Tensor.share_memory_)
        return self

    def device(self) -> Any:
        return self.storage.col().device

    def is_cuda(self) -> bool:
        return self.storage.col().is_cuda

    def dtype(self) -> Any:
        return self._value_or_ones(torch.float32).dtype

    def is_floating_point(self) -> bool:
        return self.dtype().is_floating_point

    def to(self, *args: Any, **kwargs: Any) -> Any:
        device, dtype, non_blocking = torch._C._nn._parse_to(*args, **kwargs)[:3]
        moved = self.from_storage(self.storage._map(lambda it: it.to(device or it.device, non_blocking=non_blocking)))
        return moved.set_value_(moved._value_or_ones().to(dtype)) if dtype and self.has_value() else moved

    def cuda(self, device: Any = None, non_blocking: bool = False) -> Any:
        return self.to("cuda" if device is None else device, non_blocking=non_blocking)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Matrix) or (self.sizes(), self.has_value()) != (
            other.sizes(),
            other.has_value(),
        ):
            return False
        return all(mine is None or torch.equal(mine, theirs) for mine, theirs in zip(self.coo(), other.coo()))

    def __repr__(self) -> str:
        parts = [f"{name}={it!r}" for name, it in zip(("row", "col", "val"), self.coo()) if it is not None]
        parts.append(f"size={tuple(self.sizes())}, nnz={self.nnz()}, density={100 * self.density():.02f}%")
        return "SparseTensor(" + (",\n" + " " * len("SparseTensor(")).join(parts) + ")"
