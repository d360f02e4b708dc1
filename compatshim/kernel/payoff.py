"""Which healthy calls the kernel does faster than stock torch. benchmarks/kernel checks these limits."""

from __future__ import annotations

import torch

from compatshim.kernel.layout import is_dense_channels_last

# Below these, the kernel's Python and its work for each channel cost more than its loops save.
_MIN_STRIDED_ELEMENTS = 1 << 15
_MIN_DENSE_ELEMENTS = 1 << 19
_MIN_STRIDED_PER_CHANNEL = 32
_MIN_DENSE_PER_CHANNEL = 2048


def beats_stock(input: torch.Tensor, training: bool, instruction_set: str) -> bool:
    elements = input.numel()
    if elements < _MIN_STRIDED_ELEMENTS:
        return False
    channels = input.shape[1]
    if not (input.is_contiguous() or is_dense_channels_last(input)):
        return elements >= _MIN_STRIDED_PER_CHANNEL * channels
    # On dense input stock is vectorized too, with the best instructions that the CPU has.
    if instruction_set == "scalar" or elements < max(_MIN_DENSE_ELEMENTS, _MIN_DENSE_PER_CHANNEL * channels):
        return False
    # Stock evaluates at memory speed, and trains near it on wide types whose channels are innermost.
    return training and (input.element_size() == 2 or input.stride(1) != 1)
