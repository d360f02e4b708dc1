"""Sends a batch norm call to a back end that can take it, and down the plain-torch path otherwise."""

from __future__ import annotations

import contextlib

import torch

from compatshim.kernel import autograd, plain
from compatshim.kernel.back_end import BackEnd
from compatshim.kernel.context import is_plain_eager

#: Those that this installation has. Each says which tensors it can read.
BACK_ENDS: list[BackEnd] = []

with contextlib.suppress(ImportError):  # The extension was not built.
    from compatshim.kernel.cpu import back_end as cpu

    BACK_ENDS.append(cpu)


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
    if back_end := back_end_for(input, weight, bias, running_mean, running_var, training, momentum, eps):
        return autograd.batch_norm(back_end, input, weight, bias, (running_mean, running_var), training, momentum, eps)
    return plain.batch_norm(input, weight, bias, running_mean, running_var, training, momentum, eps, cudnn_enabled)


def back_end_for(
    input: torch.Tensor,
    weight: torch.Tensor | None,
    bias: torch.Tensor | None,
    running_mean: torch.Tensor | None,
    running_var: torch.Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
) -> BackEnd | None:
    """The back end that can take this call. None takes a wrong call, so that torch raises its own error."""
    if not is_plain_eager():
        return None
    for back_end in BACK_ENDS:
        if back_end.can_read(input):
            break
    else:
        return None
    if not (2 <= input.dim() <= 5 and input.numel()):
        return None
    if not (isinstance(training, bool) and isinstance(momentum, (int, float)) and isinstance(eps, (int, float))):
        return None
    channels = (input.shape[1],)
    for parameter in (weight, bias, running_mean, running_var):
        if parameter is not None and not (back_end.can_read(parameter) and parameter.shape == channels):
            return None
    if running_mean is None or running_var is None:
        return back_end if training and running_mean is running_var else None
    return None if running_mean.requires_grad or running_var.requires_grad else back_end
