"""SparseTensor: the matrix, with the functions on it as its methods."""

from __future__ import annotations

import functools
from typing import Any, Sequence

import torch
from torch import Tensor

from .._supply import needs_the_real
from . import _arithmetic, _sampling, _structure
from ._matrix import Matrix

__all__ = ["SparseTensor"]


class _Matrix(Matrix):
    """The methods that need the other modules; `_add_methods` adds those that are functions too."""

    def csc(self) -> tuple[Tensor, Tensor, Any]:
        return _structure.t(self).csr()

    def to_torch_sparse_csc_tensor(self, dtype: Any = None) -> Tensor:
        transposed = _structure.t(self)
        return torch.sparse_csc_tensor(*transposed.csr()[:2], transposed._value_or_ones(dtype), self.sizes())

    def sparse_resize(self, sparse_sizes: Sequence[int]) -> Any:
        return _structure.with_entries(self, *self.coo()[:2], slice(None), sparse_sizes)

    def sparse_reshape(self, num_rows: int, num_cols: int) -> Any:
        cells = self.size(0) * self.size(1)
        num_cols = cells // num_rows if num_cols == -1 else num_cols
        assert cells % num_cols == 0 and num_rows in (-1, cells // num_cols), "the number of cells cannot change"
        flat = self.storage._keys()
        row = torch.div(flat, num_cols, rounding_mode="floor")
        return _structure.with_entries(self, row, flat % num_cols, slice(None), (cells // num_cols, num_cols))

    def is_symmetric(self) -> bool:
        return self == _structure.t(self)

    def __getitem__(self, index: Any) -> Any:
        items = list(index) if isinstance(index, tuple) else [index]
        for place, item in enumerate(items):
            if item is Ellipsis:
                items[place : place + 1] = [slice(None)] * (self.dim() - len(items) + 1)
        out: Matrix = self
        for dim, item in enumerate(items):
            if isinstance(item, int):
                out = _structure.select(out, dim, item)
            elif not isinstance(item, slice) or item != slice(None):
                out = _structure.index_select(out, dim, torch.arange(self.size(dim), device=self.device())[item])
        return out


class SparseTensor(_Matrix):
    """TorchScript compiles only what stands here, which is all that PyG 1.7 to 2.0 need for their import."""

    @torch.jit.unused
    def size(self, dim: int) -> int:
        return self.sizes()[dim]


def _add_methods() -> None:
    methods: dict[str, Any] = {}
    for module, names in (
        (_structure, _structure.METHODS),
        (_arithmetic, [*_arithmetic.__all__, "spmm", "spspmm"]),
        (_sampling, _sampling.METHODS),
    ):
        methods.update({name: getattr(module, name) for name in names})
    for name in "add", "mul":
        methods.update(
            {f"__{name}__": methods[name], f"__r{name}__": methods[name], f"__i{name}__": methods[name + "_"]}
        )
    methods["__matmul__"] = methods["matmul"]
    methods.update(dict.fromkeys(["type", "type_as", "to_device"], _Matrix.to))
    methods["device_as"] = lambda self, tensor, non_blocking=False: self.to(tensor.device)
    casts = {name: getattr(torch, name) for name in "bfloat16 bool double float half int long short".split()}
    for name, destination in {**casts, "byte": torch.uint8, "char": torch.int8, "cpu": "cpu"}.items():
        methods[name] = functools.partialmethod(_Matrix.to, destination)
    for name in "partition", "reverse_cuthill_mckee":
        methods[name] = needs_the_real("torch_sparse", name)
    for name, method in methods.items():
        setattr(_Matrix, name, method)


_add_methods()
