"""Reductions over the ranges between consecutive pointers, along the pointers' last axis."""

from typing import Optional, Tuple

import torch
from torch import Tensor

from ._segment_coo import gather_coo, segment_max_coo, segment_mean_coo, segment_min_coo, segment_sum_coo

__all__ = [
    "gather_csr",
    "segment_add_csr",
    "segment_csr",
    "segment_max_csr",
    "segment_mean_csr",
    "segment_min_csr",
    "segment_sum_csr",
]


def _segment_of_each(indptr: Tensor, length: int) -> Tensor:
    """For each position, counted from 1. Segment 0 lies before the first pointer, and one more after the last."""
    positions = torch.arange(length, device=indptr.device).expand(list(indptr.shape[:-1]) + [length])  # noqa: RUF005
    return torch.searchsorted(indptr.contiguous(), positions.contiguous(), right=True)


def _inner(padded: Tensor, indptr: Tensor, out: Optional[Tensor]) -> Tensor:
    """Without the two outer segments. Unlike the other families, this one overwrites `out`."""
    inner = padded.narrow(indptr.dim() - 1, 1, max(indptr.size(-1) - 1, 0))
    return inner.clone(memory_format=torch.contiguous_format) if out is None else out.copy_(inner)


def segment_sum_csr(src: Tensor, indptr: Tensor, out: Optional[Tensor] = None) -> Tensor:
    index = _segment_of_each(indptr, src.size(indptr.dim() - 1))
    return _inner(segment_sum_coo(src, index, None, indptr.size(-1) + 1), indptr, out)


def segment_add_csr(src: Tensor, indptr: Tensor, out: Optional[Tensor] = None) -> Tensor:
    return segment_sum_csr(src, indptr, out)


def segment_mean_csr(src: Tensor, indptr: Tensor, out: Optional[Tensor] = None) -> Tensor:
    index = _segment_of_each(indptr, src.size(indptr.dim() - 1))
    return _inner(segment_mean_coo(src, index, None, indptr.size(-1) + 1), indptr, out)


def segment_min_csr(src: Tensor, indptr: Tensor, out: Optional[Tensor] = None) -> Tuple[Tensor, Tensor]:
    index = _segment_of_each(indptr, src.size(indptr.dim() - 1))
    values, positions = segment_min_coo(src, index, None, indptr.size(-1) + 1)
    return _inner(values, indptr, out), _inner(positions, indptr, None)


def segment_max_csr(src: Tensor, indptr: Tensor, out: Optional[Tensor] = None) -> Tuple[Tensor, Tensor]:
    index = _segment_of_each(indptr, src.size(indptr.dim() - 1))
    values, positions = segment_max_coo(src, index, None, indptr.size(-1) + 1)
    return _inner(values, indptr, out), _inner(positions, indptr, None)


def segment_csr(src: Tensor, indptr: Tensor, out: Optional[Tensor] = None, reduce: str = "sum") -> Tensor:
    if reduce in ["sum", "add"]:
        return segment_sum_csr(src, indptr, out)
    if reduce == "mean":
        return segment_mean_csr(src, indptr, out)
    if reduce == "min":
        return segment_min_csr(src, indptr, out)[0]
    if reduce == "max":
        return segment_max_csr(src, indptr, out)[0]
    raise ValueError("reduce is one of sum, add, mean, min and max; got " + reduce)


def gather_csr(src: Tensor, indptr: Tensor, out: Optional[Tensor] = None) -> Tensor:
    dim = indptr.dim() - 1
    length = int(indptr.flatten()[-1]) if out is None else out.size(dim)
    return gather_coo(src, (_segment_of_each(indptr, length) - 1).clamp(0, max(src.size(dim) - 1, 0)), out)
