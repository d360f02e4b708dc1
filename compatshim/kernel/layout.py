"""How stock torch lays out a batch norm's output."""

from __future__ import annotations

import torch

from compatshim.kernel.context import is_compiling, is_tracing, is_transformed

CHANNELS_LAST = {4: torch.channels_last, 5: torch.channels_last_3d}
# Before 1.10 the CPU operator keeps channels-last only for a dense 4-d input in evaluation.
_CPU_PREFERS_CONTIGUOUS = torch.__version__.startswith(("1.8.", "1.9."))
# Elsewhere only the order of the strides counts, even of those that belong to axes of size 1.
_RANKS_JUDGED_BY_DENSITY = (4,) if torch.__version__.startswith("1.") else (4, 5)


def keeps_channels_last(input: torch.Tensor, training: bool) -> bool:
    """Whether the output has its channels innermost; otherwise it is contiguous."""
    rank = input.dim()
    if rank not in CHANNELS_LAST or input.is_contiguous():
        return False
    if _CPU_PREFERS_CONTIGUOUS and input.device.type == "cpu":
        return rank == 4 and not training and is_dense_channels_last(input)
    if is_transformed():
        # vmap cannot ask about a memory format, and torch.jit.trace warns of every comparison of sizes.
        if input.permute(0, *range(2, rank), 1).is_contiguous():
            return True
        return (is_compiling() or not is_tracing()) and _strides_ascend(input)
    return (rank in _RANKS_JUDGED_BY_DENSITY and is_dense_channels_last(input)) or _strides_ascend(input)


def is_dense_channels_last(input: torch.Tensor) -> bool:
    rank = input.dim()
    return rank in CHANNELS_LAST and input.is_contiguous(memory_format=CHANNELS_LAST[rank])


def _strides_ascend(input: torch.Tensor) -> bool:
    """torch's test for a slice of a channels-last tensor: in that order, each axis spans those inside it."""
    sizes, strides = input.shape, input.stride()
    span = strides[1]
    if span == 0:
        return False
    for axis in (1, *range(len(sizes) - 1, 1, -1), 0):
        if strides[axis] < span or (axis == 0 and span == strides[1]):
            return False
        span = strides[axis] * sizes[axis]
    return True
