"""Reductions over a sorted index, along the index's last axis."""

from typing import List, Optional, Tuple

from torch import Tensor

from ._scatter import broadcast, scatter_max, scatter_min, scatter_sum, slot_counts

__all__ = [
    "gather_coo",
    "segment_add_coo",
    "segment_coo",
    "segment_max_coo",
    "segment_mean_coo",
    "segment_min_coo",
    "segment_sum_coo",
]


def segment_sum_coo(src: Tensor, index: Tensor, out: Optional[Tensor] = None, dim_size: Optional[int] = None) -> Tensor:
    return scatter_sum(src, index, index.dim() - 1, out, dim_size)


def segment_add_coo(src: Tensor, index: Tensor, out: Optional[Tensor] = None, dim_size: Optional[int] = None) -> Tensor:
    return segment_sum_coo(src, index, out, dim_size)


def segment_mean_coo(
    src: Tensor, index: Tensor, out: Optional[Tensor] = None, dim_size: Optional[int] = None
) -> Tensor:
    """Integers are rounded towards zero."""
    total = segment_sum_coo(src, index, out, dim_size)
    counts = slot_counts(src, index, index.dim() - 1, total)
    return total.div_(counts) if total.is_floating_point() else total.div_(counts, rounding_mode="trunc")


def segment_min_coo(
    src: Tensor, index: Tensor, out: Optional[Tensor] = None, dim_size: Optional[int] = None
) -> Tuple[Tensor, Tensor]:
    return scatter_min(src, index, index.dim() - 1, out, dim_size)


def segment_max_coo(
    src: Tensor, index: Tensor, out: Optional[Tensor] = None, dim_size: Optional[int] = None
) -> Tuple[Tensor, Tensor]:
    return scatter_max(src, index, index.dim() - 1, out, dim_size)


def segment_coo(
    src: Tensor, index: Tensor, out: Optional[Tensor] = None, dim_size: Optional[int] = None, reduce: str = "sum"
) -> Tensor:
    if reduce in ["sum", "add"]:
        return segment_sum_coo(src, index, out, dim_size)
    if reduce == "mean":
        return segment_mean_coo(src, index, out, dim_size)
    if reduce == "min":
        return segment_min_coo(src, index, out, dim_size)[0]
    if reduce == "max":
        return segment_max_coo(src, index, out, dim_size)[0]
    raise ValueError("reduce is one of sum, add, mean, min and max; got " + reduce)


def gather_coo(src: Tensor, index: Tensor, out: Optional[Tensor] = None) -> Tensor:
    dim = index.dim() - 1
    sizes: List[int] = list(src.shape)
    sizes[dim] = index.size(dim)
    gathered = src.gather(dim, broadcast(index, src.new_empty([1]).expand(sizes), dim))
    return gathered if out is None else out.copy_(gathered)
