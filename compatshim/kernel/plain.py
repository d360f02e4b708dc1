"""Batch norm on any mix of floating dtypes in plain torch operations, for every device and every tracer."""

from __future__ import annotations

import torch

from compatshim.kernel.context import is_transformed
from compatshim.kernel.layout import keeps_channels_last

FLOATING = (torch.float16, torch.bfloat16, torch.float32, torch.float64)
# torch.batch_norm may be the patch that called us.
stock_batch_norm = torch._C._VariableFunctions.batch_norm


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
    """Runs the stock operator on dense operands of one dtype, float32 at least."""
    parameters = [weight, bias, running_mean, running_var]
    operands = [input] + [parameter for parameter in parameters if parameter is not None]
    if not all(_is_coercible(operand) for operand in operands):
        return stock_batch_norm(input, *parameters, training, momentum, eps, cudnn_enabled)

    common = torch.float64 if any(operand.dtype == torch.float64 for operand in operands) else torch.float32
    coerced = [None if parameter is None else parameter.to(common).contiguous() for parameter in parameters]
    output = stock_batch_norm(_dense(input, training).to(common), *coerced, training, momentum, eps, cudnn_enabled)
    if training:
        _write_back(running_mean, coerced[2])
        _write_back(running_var, coerced[3])
    return output.to(input.dtype)


def _is_coercible(operand: object) -> bool:
    return isinstance(operand, torch.Tensor) and operand.dtype in FLOATING and operand.layout == torch.strided


def _dense(input: torch.Tensor, training: bool) -> torch.Tensor:
    if not keeps_channels_last(input, training):
        return input.contiguous()
    # vmap refuses contiguous(memory_format=torch.channels_last).
    last = input.dim() - 1
    return input.permute(0, *range(2, last + 1), 1).contiguous().permute(0, last, *range(1, last))


def _write_back(statistic: torch.Tensor | None, updated: torch.Tensor | None) -> None:
    if statistic is None or updated is None or (statistic.dtype == updated.dtype and statistic.is_contiguous()):
        return
    # Stock leaves the version counter alone, so a graph that saved the statistic stays valid. Tracers lose `.data`.
    (statistic if is_transformed() else statistic.data).copy_(updated)
