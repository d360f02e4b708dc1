"""The functions as they were before release 2: each slot starts from `fill_value`, and the last of equals wins."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from compatshim.era.under_an_era import era_ends_before

from ._extremes import multiply_into
from ._scatter import _select, broadcast, output_sizes

#: Until release 1.3, a maximum and a minimum started from 0.
_START_FROM_THE_LIMIT = "2019-06-29"


def _prepared(src: Tensor, index: Tensor, dim: int, out: Any, dim_size: Any, fill_value: Any) -> tuple[Any, ...]:
    """Returns the source and the index with one shape, and the tensor that is reduced into."""
    src, index = torch.broadcast_tensors(src, broadcast(index, src, dim) if index.dim() == 1 else index)
    if out is None:
        out = src.new_full(output_sizes(src, index, dim, None, dim_size), fill_value)
    return src, index, out


def scatter_add(
    src: Tensor, index: Tensor, dim: int = -1, out: Any = None, dim_size: Any = None, fill_value: Any = 0
) -> Tensor:
    src, index, out = _prepared(src, index, dim, out, dim_size, fill_value)
    return out.scatter_add_(dim, index, src)


def scatter_sub(src: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    return scatter_add(-src, *args, **kwargs)


def scatter_mean(
    src: Tensor, index: Tensor, dim: int = -1, out: Any = None, dim_size: Any = None, fill_value: Any = 0
) -> Tensor:
    total = scatter_add(src, index, dim, out, dim_size, fill_value)
    counts = scatter_add(torch.ones_like(src), index, dim, None, total.size(dim)).clamp(min=1)
    return _divided(total, counts)


def _divided(dividend: Tensor, divisor: Tensor) -> Tensor:
    return dividend / divisor if dividend.is_floating_point() else torch.div(dividend, divisor, rounding_mode="trunc")


def scatter_std(
    src: Tensor, index: Tensor, dim: int = -1, out: Any = None, dim_size: Any = None, unbiased: bool = True
) -> Tensor:
    src, index, out = _prepared(src, index, dim, out, dim_size, 0)
    counts = scatter_add(torch.ones_like(src), index, dim, None, out.size(dim))
    deviations = src - scatter_mean(src, index, dim, None, out.size(dim)).gather(dim, index)
    squares = scatter_add(deviations * deviations, index, dim, out)
    return (squares / (counts - 1 if unbiased else counts).clamp(min=1)).sqrt()


class _Product(torch.autograd.Function):
    """Multiplies or divides `out` by the elements of each slot. An element of 0 gets a gradient of NaN, as it did."""

    @staticmethod
    def forward(ctx: Any, out: Tensor, src: Tensor, index: Tensor, dim: int, divides: bool) -> Tensor:
        product = multiply_into(torch.ones_like(out), src, index, dim)
        out.copy_(_divided(out, product) if divides else out * product)
        ctx.mark_dirty(out)
        ctx.save_for_backward(out, src, index)
        ctx.dim, ctx.sign = dim, -1 if divides else 1
        return out

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
        out, src, index = ctx.saved_tensors
        return None, ctx.sign * (gradient * out).gather(ctx.dim, index) / src, None, None, None


def scatter_mul(
    src: Tensor, index: Tensor, dim: int = -1, out: Any = None, dim_size: Any = None, fill_value: Any = 1
) -> Tensor:
    src, index, out = _prepared(src, index, dim, out, dim_size, fill_value)
    return _Product.apply(out, src, index, dim, False) if src.numel() else out


def scatter_div(
    src: Tensor, index: Tensor, dim: int = -1, out: Any = None, dim_size: Any = None, fill_value: Any = 1
) -> Tensor:
    src, index, out = _prepared(src, index, dim, out, dim_size, fill_value)
    return _Product.apply(out, src, index, dim, True) if src.numel() else out


def _extreme(
    src: Tensor, index: Tensor, dim: int, out: Any, dim_size: Any, fill_value: Any, smallest: bool
) -> tuple[Tensor, Tensor]:
    """Returns the values and their positions. A slot that no element wins has the position -1."""
    if fill_value is None:
        limits = torch.finfo(src.dtype) if src.is_floating_point() else torch.iinfo(src.dtype)
        fill_value = 0 if era_ends_before(_START_FROM_THE_LIMIT) else limits.max if smallest else limits.min
    src, index, out = _prepared(src, index, dim, out, dim_size, fill_value)
    if src.numel() == 0:
        return out, index.new_full(out.shape, -1)
    best, from_end = _select(src.flip(dim), index.flip(dim), dim, None, out.size(dim), smallest)
    position = src.size(dim) - 1 - from_end
    wins = (position >= 0) & (best <= out if smallest else best >= out)
    return out.copy_(torch.where(wins, best, out.detach())), position.masked_fill(~wins, -1)


def scatter_max(
    src: Tensor, index: Tensor, dim: int = -1, out: Any = None, dim_size: Any = None, fill_value: Any = None
) -> tuple[Tensor, Tensor]:
    return _extreme(src, index, dim, out, dim_size, fill_value, smallest=False)


def scatter_min(
    src: Tensor, index: Tensor, dim: int = -1, out: Any = None, dim_size: Any = None, fill_value: Any = None
) -> tuple[Tensor, Tensor]:
    return _extreme(src, index, dim, out, dim_size, fill_value, smallest=True)


def scatter_logsumexp(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: None = None,
    dim_size: Any = None,
    fill_value: Any = None,
    eps: float = 1e-12,
) -> Tensor:
    if out is not None:
        raise NotImplementedError("compatshim's stand-in for torch_scatter 1 has no `out` in scatter_logsumexp")
    peaks = scatter_max(src, index, dim, None, dim_size, fill_value)[0]
    return (scatter_add((src - peaks.gather(dim, index)).exp(), index, dim, None, dim_size) + eps).log() + peaks


def _below_the_peak(src: Tensor, index: Tensor, dim: int, eps: float) -> tuple[Tensor, Tensor]:
    """Returns the scores less their slot's peak, which is at least 0, and the sum of each one's slot after exp."""
    shifted = src - scatter_max(src, index, dim, fill_value=0)[0].gather(dim, index)
    return shifted, (scatter_add(shifted.exp(), index, dim) + eps).gather(dim, index)


def scatter_softmax(src: Tensor, index: Tensor, dim: int = -1, eps: float = 1e-12) -> Tensor:
    shifted, totals = _below_the_peak(src, index, dim, eps)
    return shifted.exp() / totals


def scatter_log_softmax(src: Tensor, index: Tensor, dim: int = -1, eps: float = 1e-12) -> Tensor:
    shifted, totals = _below_the_peak(src, index, dim, eps)
    return shifted - totals.log()
