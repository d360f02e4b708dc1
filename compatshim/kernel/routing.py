"""Sends a batch norm call to the fused kernel where it can go, and down the plain-torch path otherwise."""

from __future__ import annotations

import torch

from compatshim.kernel import plain
from compatshim.kernel.context import is_plain_eager
from compatshim.kernel.memory import is_addressable

try:
    import compatshim.kernel._native  # noqa: F401
except ImportError:
    _HAS_KERNEL = False
else:
    from compatshim.kernel import fused

    _HAS_KERNEL = True


def batch_norm(
    input: torch.Tensor,
    weight: torch.Tensor | None,
    bias: torch.Tensor | None,
    running_mean: torch.Tensor | None,
    running_var: torch.Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
    cudnn_enabled: bool,
) -> torch.Tensor:
    """`torch.batch_norm` for any strides and any mix of floating dtypes."""
    if fits_kernel(input, weight, bias, running_mean, running_var, training, momentum, eps):
        return fused.batch_norm(input, weight, bias, running_mean, running_var, training, momentum, eps)
    return plain.batch_norm(input, weight, bias, running_mean, running_var, training, momentum, eps, cudnn_enabled)


def fits_kernel(
    input: torch.Tensor,
    weight: torch.Tensor | None,
    bias: torch.Tensor | None,
    running_mean: torch.Tensor | None,
    running_var: torch.Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
) -> bool:
    """Whether the kernel can take this call. It takes no wrong call, so that torch raises its own error."""
    if not (_HAS_KERNEL and is_plain_eager() and is_addressable(input) and 2 <= input.dim() <= 5 and input.numel()):
        return False
    if not (isinstance(training, bool) and isinstance(momentum, (int, float)) and isinstance(eps, (int, float))):
        return False
    channels = (input.shape[1],)
    for parameter in (weight, bias, running_mean, running_var):
        if parameter is not None and not (is_addressable(parameter) and parameter.shape == channels):
            return False
    if running_mean is None or running_var is None:
        return training and running_mean is running_var
    return not (running_mean.requires_grad or running_var.requires_grad)
