"""Operators that take any floating dtype and layout. They work whether or not the shim is active."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch.overrides import handle_torch_function, has_torch_function

from compatshim.kernel import routing

__all__ = ["batch_norm"]


def batch_norm(
    input: torch.Tensor,
    running_mean: torch.Tensor | None,
    running_var: torch.Tensor | None,
    weight: torch.Tensor | None = None,
    bias: torch.Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> torch.Tensor:
    """`torch.nn.functional.batch_norm` for any strides and any mix of floating dtypes, fused on the CPU.

    The output has the input's dtype. In training, the running statistics are updated in place.
    """
    if not isinstance(input, torch.Tensor) and has_torch_function((input,)):  # torch.fx's Proxy, for one
        arguments = (input, running_mean, running_var, weight, bias, training, momentum, eps)
        return handle_torch_function(batch_norm, (input,), *arguments)
    if training:
        F._verify_batch_size(input.size())
    if eps <= 0:
        # Releases differ in which eps they refuse, so this one is asked, with an empty batch.
        F.batch_norm(torch.empty(0, 1), torch.zeros(1), torch.ones(1), training=training, eps=eps)
    return routing.batch_norm(
        input, weight, bias, running_mean, running_var, training, momentum, eps, torch.backends.cudnn.enabled
    )
