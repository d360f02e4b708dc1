"""How stock torch lays out a batch norm's output."""

from __future__ import annotations

import torch

from compatshim.kernel.context import is_compiling, is_tracing

# Before 1.10 the CPU operator keeps channels-last only for a dense 4-d input in evaluation.
_CPU_PREFERS_CONTIGUOUS = torch.__version__.startswith(("1.8.", "1.9."))
# Elsewhere only the order of the strides counts, even of those that belong to axes of size 1.
_RANKS_JUDGED_BY_DENSITY = (4,) if torch.__version__.startswith("1.") else (4, 5)


def keeps_channels_last(input: torch.Tensor, training: bool) -> bool:
    """Whether the output has its channels innermost; otherwise it is contiguous."""
    rank = input.dim()
    if rank not in (4, 5) or input.is_contiguous():
        return False
    if _CPU_PREFERS_CONTIGUOUS and input.device.type == "cpu":
        return rank == 4 and not training and input.is_contiguous(memory_format=torch.channels_last)
    channels_last = input.permute(0, *range(2, rank), 1)
    if rank in _RANKS_JUDGED_BY_DENSITY and channels_last.is_contiguous():
        return True
    if not is_compiling() and is_tracing():  # torch.jit.trace warns of every comparison of sizes.
        return channels_last.is_contiguous()
    return _strides_ascend(channels_last)


def _strides_ascend(view: torch.Tensor) -> bool:
    """torch's test for a slice of a channels-last tensor: from the last axis on, each one spans those after it."""
    sizes, strides = view.shape, view.stride()
    span = strides[-1]
    if span == 0:
        return False
    for axis in range(len(sizes) - 1, -1, -1):
        if strides[axis] < span or (axis == 0 and span == strides[-1]):
            return False
        span = strides[axis] * sizes[axis]
    return True
