"""Which healthy calls the kernel does faster than stock torch. benchmarks/kernel checks these limits."""

from __future__ import annotations

import torch

from compatshim.kernel.layout import is_dense_channels_last

# With fewer elements for each thread, the kernel's Python costs more than its loops save.
_MIN_STRIDED = 1 << 15
_MIN_DENSE_TRAINING = 1 << 19
_MIN_DENSE_EVALUATION = 1 << 21
# The same for the work that it does once for each channel.
_MIN_STRIDED_PER_CHANNEL = 32
_MIN_DENSE_PER_CHANNEL = 2048


def beats_stock(input: torch.Tensor, training: bool, instruction_set: str) -> bool:
    elements = input.numel()
    per_thread = elements // torch.get_num_threads()
    if per_thread < _MIN_STRIDED:
        return False
    if not (input.is_contiguous() or is_dense_channels_last(input)):
        return elements >= _MIN_STRIDED_PER_CHANNEL * input.shape[1]
    return (
        # On dense input stock is near memory speed, unless it rounds to bfloat16 or sums outer channels.
        (input.dtype == torch.bfloat16 or (training and input.stride(1) != 1))
        and instruction_set != "scalar"
        and per_thread >= (_MIN_DENSE_TRAINING if training else _MIN_DENSE_EVALUATION)
        and elements >= _MIN_DENSE_PER_CHANNEL * input.shape[1]
    )
