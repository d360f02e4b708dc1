"""Reductions into the slots that an index names. Old PyG scripts these at import, so they keep to TorchScript."""

from typing import List, Optional, Tuple

import torch
from torch import Tensor

from ._extremes import largest, multiply_into

__all__ = ["scatter", "scatter_add", "scatter_max", "scatter_mean", "scatter_min", "scatter_mul", "scatter_sum"]


def broadcast(src: Tensor, other: Tensor, dim: int) -> Tensor:
    """`src` with the shape of `other`. A vector is laid along `dim`; anything else keeps its leading axes."""
    shape = list(src.shape)
    if src.dim() == 1:
        shape = [1] * (dim + other.dim() if dim < 0 else dim) + shape
    return src.reshape(shape + [1] * (other.dim() - len(shape))).expand(other.shape)


def output_sizes(src: Tensor, index: Tensor, dim: int, out: Optional[Tensor], dim_size: Optional[int]) -> List[int]:
    sizes = list(src.shape)
    if out is not None:
        sizes[dim] = out.size(dim)
    elif dim_size is not None:
        sizes[dim] = dim_size
    else:
        sizes[dim] = int(index.max()) + 1 if index.numel() > 0 else 0
    return sizes


def slot_counts(src: Tensor, index: Tensor, dim: int, result: Tensor) -> Tensor:
    """How many elements went into each element of the result, in its dtype, and at least 1."""
    axis = min(dim + src.dim() if dim < 0 else dim, index.dim() - 1)
    counts = scatter_sum(torch.ones_like(index), index, axis, None, result.size(dim))
    return broadcast(counts.clamp(min=1).to(result.dtype), result, dim)


def scatter_sum(
    src: Tensor, index: Tensor, dim: int = -1, out: Optional[Tensor] = None, dim_size: Optional[int] = None
) -> Tensor:
    if out is None:
        out = src.new_zeros(output_sizes(src, index, dim, None, dim_size))
    return out.scatter_add_(dim, broadcast(index, src, dim), src)


def scatter_add(
    src: Tensor, index: Tensor, dim: int = -1, out: Optional[Tensor] = None, dim_size: Optional[int] = None
) -> Tensor:
    return scatter_sum(src, index, dim, out, dim_size)


def scatter_mean(
    src: Tensor, index: Tensor, dim: int = -1, out: Optional[Tensor] = None, dim_size: Optional[int] = None
) -> Tensor:
    """Integers are rounded down."""
    total = scatter_sum(src, index, dim, out, dim_size)
    counts = slot_counts(src, index, dim, total)
    return total.div_(counts) if total.is_floating_point() else total.div_(counts, rounding_mode="floor")


def scatter_mul(
    src: Tensor, index: Tensor, dim: int = -1, out: Optional[Tensor] = None, dim_size: Optional[int] = None
) -> Tensor:
    """An empty slot holds 1. As in the compiled package, a factor of zero gets no gradient."""
    if src.numel() == 0:  # Then it gives zeros.
        return scatter_sum(src, index, dim, out, dim_size)
    sizes = output_sizes(src, index, dim, out, dim_size)
    index, factors = broadcast(index, src, dim), src.detach()
    product = multiply_into(src.new_zeros(sizes) + 1 if out is None else out.detach().clone(), factors, index, dim)
    if src.requires_grad:
        # Each ratio is 1, and its derivative 1 / factor. So the value stays, and the gradient is product / factor.
        is_plain = torch.isfinite(factors) & (factors != 0)
        ones = torch.ones_like(factors)
        ratios = torch.where(is_plain, src, ones) / torch.where(is_plain, factors, ones)
        product = product * torch.ones_like(product).scatter_add(dim, index, ratios - 1)
    return product if out is None else out.copy_(product)


def _select(
    src: Tensor, index: Tensor, dim: int, out: Optional[Tensor], dim_size: Optional[int], smallest: bool
) -> Tuple[Tensor, Tensor]:
    """The first extreme element of each slot, and its position. Only that element gets a gradient."""
    sizes, length = output_sizes(src, index, dim, out, dim_size), src.size(dim)
    if src.numel() == 0:
        return scatter_sum(src, index, dim, out, dim_size), index.new_full(sizes, length)
    index, scores = broadcast(index, src, dim), _scores(src, smallest)
    is_best = scores == largest(scores, index, dim, sizes).gather(dim, index)
    if out is not None:
        is_best &= scores > _scores(out, smallest).gather(dim, index)
    elif src.is_floating_point():
        is_best &= scores > torch.nan_to_num(scores.new_full([1], -float("inf")))  # The dtype's lowest number.
    from_end = broadcast(torch.arange(length, 0, -1, device=src.device), src, dim)
    position = length - largest(from_end * is_best, index, dim, sizes)
    picked = src.gather(dim, position.clamp(max=length - 1))
    if out is None:
        return picked.masked_fill(position == length, 0), position
    return out.copy_(torch.where(position == length, out.detach(), picked)), position


def _scores(values: Tensor, smallest: bool) -> Tensor:
    """The higher, the better. A NaN never wins."""
    values = values.detach()
    if not values.is_floating_point():
        return ~values if smallest else values
    scores = -values if smallest else values
    return scores.masked_fill(torch.isnan(scores), -float("inf"))


def scatter_min(
    src: Tensor, index: Tensor, dim: int = -1, out: Optional[Tensor] = None, dim_size: Optional[int] = None
) -> Tuple[Tensor, Tensor]:
    """The values and their positions. An empty slot holds 0, and its position is the source's length."""
    return _select(src, index, dim, out, dim_size, True)


def scatter_max(
    src: Tensor, index: Tensor, dim: int = -1, out: Optional[Tensor] = None, dim_size: Optional[int] = None
) -> Tuple[Tensor, Tensor]:
    """The values and their positions. An empty slot holds 0, and its position is the source's length."""
    return _select(src, index, dim, out, dim_size, False)


def scatter(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Optional[Tensor] = None,
    dim_size: Optional[int] = None,
    reduce: str = "sum",
) -> Tensor:
    if reduce in ["sum", "add"]:
        return scatter_sum(src, index, dim, out, dim_size)
    if reduce == "mean":
        return scatter_mean(src, index, dim, out, dim_size)
    if reduce == "mul":
        return scatter_mul(src, index, dim, out, dim_size)
    if reduce in ["min", "max"]:
        return _select(src, index, dim, out, dim_size, reduce == "min")[0]
    raise ValueError("reduce is one of sum, add, mean, mul, min and max; got " + reduce)
