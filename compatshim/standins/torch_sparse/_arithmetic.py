"""Sums, products and reductions of a SparseTensor. All are its methods too. An entry without a value counts as 1."""

from __future__ import annotations

import builtins
from typing import Any

import torch
from torch import Tensor

from ..torch_scatter._scatter import scatter
from ..torch_scatter._segment_coo import segment_coo
from ._matrix import Matrix
from ._ranges import places_in, positions_in

__all__ = "add add_ add_nnz add_nnz_ matmul max mean min mul mul_ mul_nnz mul_nnz_ sum".split()


def _for_each_entry(src: Matrix, other: Tensor) -> Tensor:
    """From a dense column or row."""
    row, col, _ = src.coo()
    if other.shape[:2] == (src.size(0), 1):
        return other[row, 0]
    if other.shape[:2] == (1, src.size(1)):
        return other[0, col]
    raise ValueError(f"Size mismatch: Expected ({src.size(0)}, 1, ...) or (1, {src.size(1)}, ...), got {other.size()}.")


def _common_sizes(first: Matrix, second: Matrix) -> list[int]:
    return list(map(builtins.max, first.sparse_sizes(), second.sparse_sizes()))


def add_nnz(src: Matrix, other: Tensor, layout: str | None = None) -> Matrix:
    value = src.storage.value()
    return src.set_value(other + 1 if value is None else value + other.to(value.dtype), layout)


def mul_nnz(src: Matrix, other: Tensor, layout: str | None = None) -> Matrix:
    value = src.storage.value()
    return src.set_value(other if value is None else value * other.to(value.dtype), layout)


def add(src: Matrix, other: Any) -> Matrix:
    if isinstance(other, Tensor):
        return add_nnz(src, _for_each_entry(src, other))
    row, col, value = (None if a is None or b is None else torch.cat([a, b]) for a, b in zip(src.coo(), other.coo()))
    return type(src)(row, None, col, value, _common_sizes(src, other)).coalesce()


def mul(src: Matrix, other: Any) -> Matrix:
    if isinstance(other, Tensor):
        return mul_nnz(src, _for_each_entry(src, other))
    if not all(it.has_value() and it.is_coalesced() for it in (src, other)):
        raise ValueError("Both sparse tensors must be coalesced and contain values")
    sizes = _common_sizes(src, other)
    (row, col, value), (other_row, other_col, other_value) = src.coo(), other.coo()
    place = places_in(other_row * sizes[1] + other_col, row * sizes[1] + col)
    shared = place >= 0
    return type(src)(row[shared], None, col[shared], value[shared] * other_value[place[shared]], sizes)


def add_(src: Matrix, other: Tensor) -> Matrix:
    return src.set_value_(add(src, other).storage.value())


def mul_(src: Matrix, other: Tensor) -> Matrix:
    return src.set_value_(mul(src, other).storage.value())


def add_nnz_(src: Matrix, other: Tensor, layout: str | None = None) -> Matrix:
    return src.set_value_(add_nnz(src, other, layout).storage.value())


def mul_nnz_(src: Matrix, other: Tensor, layout: str | None = None) -> Matrix:
    return src.set_value_(mul_nnz(src, other, layout).storage.value())


def _reduce(src: Matrix, dim: int | None, how: str) -> Tensor:
    value = src._value_or_ones()
    if dim is None:
        return getattr(value, how)()
    dim = dim + src.dim() if dim < 0 else dim
    if dim > 1:
        return getattr(value, {"min": "amin", "max": "amax"}.get(how, how))(dim - 1)
    if how != "sum" and not src.has_value():
        return value.new_ones(src.size(1 - dim))
    return scatter(value, src.coo()[1 - dim], 0, None, src.size(1 - dim), how)


def sum(src: Matrix, dim: int | None = None) -> Tensor:
    return _reduce(src, dim, "sum")


def mean(src: Matrix, dim: int | None = None) -> Tensor:
    return _reduce(src, dim, "mean")


def min(src: Matrix, dim: int | None = None) -> Tensor:
    return _reduce(src, dim, "min")


def max(src: Matrix, dim: int | None = None) -> Tensor:
    return _reduce(src, dim, "max")


def matmul(src: Matrix, other: Any, reduce: str = "sum") -> Any:
    if isinstance(other, Tensor):
        return spmm(src, other, reduce)
    if isinstance(other, type(src)):
        return spspmm(src, other, reduce)
    raise ValueError(f"cannot multiply a SparseTensor by a {type(other).__name__}")


def spmm(src: Matrix, other: Tensor, reduce: str = "sum") -> Tensor:
    """`other` may have batch axes in front."""
    row, col, value = src.coo()
    value = None if value is None else value.to(other.dtype)
    by_node = other.transpose(0, -2)
    table = by_node.flatten(1)
    if reduce in ("sum", "add", "mean") and other.dtype in (torch.float32, torch.float64) and table.numel():
        # This needs no temporary with a row for each entry, which a large graph has no room for.
        starts = src.storage.rowptr()[:-1]
        out = torch.nn.functional.embedding_bag(col, table.contiguous(), starts, mode="sum", per_sample_weights=value)
        if reduce == "mean":
            out = out / src.storage.rowcount().clamp(min=1).unsqueeze(1)
    else:
        terms = table[col] if value is None else table[col] * value.unsqueeze(1)
        out = segment_coo(terms, row, None, src.size(0), reduce)
    return out.view(src.size(0), *by_node.shape[1:]).transpose(0, -2).contiguous()


def spspmm(src: Matrix, other: Matrix, reduce: str = "sum") -> Matrix:
    """As in the compiled package, the product has no gradient."""
    if reduce not in ("sum", "add"):
        raise NotImplementedError(f"the product of two SparseTensors cannot be reduced by {reduce!r}")
    row, col, _ = src.coo()
    left, right = positions_in(other.storage.rowptr(), col)
    value = None
    if src.has_value() or other.has_value():
        value = (src._value_or_ones()[left] * other._value_or_ones()[right]).detach()
    return type(src)(row[left], None, other.storage.col()[right], value, (src.size(0), other.size(1))).coalesce()
