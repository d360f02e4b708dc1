"""Operators that take any floating dtype and layout. They work whether or not the shim is active."""

from __future__ import annotations

import torch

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
    if training:
        torch.nn.functional._verify_batch_size(input.size())
    if eps < 0 or (training and eps == 0):
        raise ValueError(f"batch_norm needs a positive eps (or 0 in evaluation), but got {eps}")
    return routing.batch_norm(
        input, weight, bias, running_mean, running_var, training, momentum, eps, torch.backends.cudnn.enabled
    )
