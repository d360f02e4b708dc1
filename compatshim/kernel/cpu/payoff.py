"""Which healthy calls the kernel does faster than stock torch. benchmarks/kernel checks these limits."""

from __future__ import annotations

import torch

from compatshim.kernel.context import is_plain_eager
from compatshim.kernel.layout import is_dense_channels_last

# With fewer elements for each thread, the kernel's Python costs more than its loops save.
LEAST_ELEMENTS = _MIN_STRIDED = 1 << 15
_MIN_DENSE_TRAINING = 1 << 19
_MIN_DENSE_EVALUATION = {torch.bfloat16: 1 << 20, torch.float16: 1 << 21}
# The same for the work that it does once for each channel.
_MIN_STRIDED_PER_CHANNEL = 32
_MIN_DENSE_PER_CHANNEL = 2048


def beats_stock(input: torch.Tensor, training: bool, instruction_set: str) -> bool:
    """For an ordinary tensor. The cheapest refusals come first: after a large call the caches are cold."""
    is_dense = input.is_contiguous() or is_dense_channels_last(input)
    if is_dense:
        # There stock is near memory speed, unless it rounds to bfloat16, or channels are outermost and it sums
        # them or rounds to float16.
        dtype = input.dtype
        has_slack = dtype is torch.bfloat16 or ((training or dtype is torch.float16) and input.stride(1) != 1)
        if not has_slack or instruction_set == "scalar":
            return False
    if not is_plain_eager():  # Before the sizes, so that no tracer sees them being compared.
        return False
    per_thread = (_MIN_DENSE_TRAINING if training else _MIN_DENSE_EVALUATION[dtype]) if is_dense else _MIN_STRIDED
    per_channel = _MIN_DENSE_PER_CHANNEL if is_dense else _MIN_STRIDED_PER_CHANNEL
    return input.numel() >= max(per_thread * torch.get_num_threads(), per_channel * input.shape[1])
