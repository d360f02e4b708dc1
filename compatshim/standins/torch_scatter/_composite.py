"""Softmax, log-sum-exp and the standard deviation within each slot."""

from typing import Optional

import torch
from torch import Tensor

from ._extremes import largest
from ._scatter import broadcast, output_sizes, scatter_sum, slot_counts

__all__ = ["scatter_log_softmax", "scatter_logsumexp", "scatter_softmax", "scatter_std"]


def _peaks(src: Tensor, index: Tensor, dim: int, out: Optional[Tensor], dim_size: Optional[int]) -> Tensor:
    """What to take from each slot's scores so that exp cannot overflow. It changes no gradient."""
    if not src.is_floating_point():
        raise ValueError("this can only be computed over tensors with floating point data types")
    sizes = output_sizes(src, index, dim, out, dim_size)
    if src.numel() == 0:
        return src.new_zeros(sizes)
    return torch.nan_to_num(largest(src.detach(), index, dim, sizes), neginf=0.0)


def scatter_softmax(
    src: Tensor, index: Tensor, dim: int = -1, dim_size: Optional[int] = None, eps: float = 0.0
) -> Tensor:
    """Releases before 2.0.9 took `eps`."""
    index = broadcast(index, src, dim)
    peaks = _peaks(src, index, dim, None, dim_size)
    weights = (src - peaks.gather(dim, index)).exp()
    return weights / (scatter_sum(weights, index, dim, None, peaks.size(dim)) + eps).gather(dim, index)


def scatter_log_softmax(
    src: Tensor, index: Tensor, dim: int = -1, eps: float = 1e-12, dim_size: Optional[int] = None
) -> Tensor:
    index = broadcast(index, src, dim)
    peaks = _peaks(src, index, dim, None, dim_size)
    shifted = src - peaks.gather(dim, index)
    return shifted - (scatter_sum(shifted.exp(), index, dim, None, peaks.size(dim)) + eps).log().gather(dim, index)


def scatter_logsumexp(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Optional[Tensor] = None,
    dim_size: Optional[int] = None,
    eps: float = 1e-12,
) -> Tensor:
    """An empty slot holds 0, and so does one that has only -inf."""
    index = broadcast(index, src, dim)
    peaks = _peaks(src, index, dim, out, dim_size)
    total = scatter_sum((src - peaks.gather(dim, index)).exp(), index, dim, None, peaks.size(dim))
    is_empty = total == 0
    if out is not None:
        total = total + (out - peaks).exp()
    result = ((total + eps).log() + peaks).masked_fill(is_empty, 0.0)
    return result if out is None else out.copy_(result)


def scatter_std(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Optional[Tensor] = None,
    dim_size: Optional[int] = None,
    unbiased: bool = True,
) -> Tensor:
    slots = output_sizes(src, index, dim, out, dim_size)[dim]
    total = scatter_sum(src, index, dim, None, slots)
    counts = slot_counts(src, index, dim, total)
    deviations = src - (total / counts).gather(dim, broadcast(index, src, dim))
    squares = scatter_sum(deviations * deviations, index, dim, out, slots)
    degrees_of_freedom = (counts - 1).clamp(min=1) if unbiased else counts
    return (squares / (degrees_of_freedom + 1e-6)).sqrt()
