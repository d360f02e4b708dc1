"""A back end's kernel as a differentiable torch operation."""

from __future__ import annotations

from typing import Any

import torch

from compatshim.kernel import derivatives
from compatshim.kernel.back_end import SAVED_PER_CHANNEL, BackEnd, Running
from compatshim.kernel.context import is_plain_eager
from compatshim.kernel.layout import CHANNELS_LAST, keeps_channels_last


def batch_norm(
    back_end: BackEnd,
    input: torch.Tensor,
    weight: torch.Tensor | None,
    bias: torch.Tensor | None,
    running: Running,
    training: bool,
    momentum: float,
    eps: float,
) -> torch.Tensor:
    """For a call that `routing.back_end_for` gave this back end."""
    learns = (weight is not None and weight.requires_grad) or (bias is not None and bias.requires_grad)
    if (learns or input.requires_grad) and torch.is_grad_enabled():
        return FusedBatchNorm.apply(input, weight, bias, (back_end, running, training, momentum, eps))
    output = _new_output(input, training)
    back_end.forward(input, weight, bias, running, output, None, training, momentum, eps)
    return output


def _new_output(input: torch.Tensor, training: bool) -> torch.Tensor:
    layout = CHANNELS_LAST[input.dim()] if keeps_channels_last(input, training) else torch.contiguous_format
    return torch.empty_like(input, memory_format=layout)


class FusedBatchNorm(torch.autograd.Function):
    """Saves the input itself and a few numbers for each channel."""

    @staticmethod
    def forward(
        ctx: Any,
        input: torch.Tensor,
        weight: torch.Tensor | None,
        bias: torch.Tensor | None,
        constants: tuple[BackEnd, Running, bool, float, float],
    ) -> torch.Tensor:
        back_end, running, training, momentum, eps = constants
        saved = input.new_empty(SAVED_PER_CHANNEL * input.shape[1], dtype=torch.float64)
        # Not by save_for_backward: hooks that compress saved tensors would round it.
        ctx.back_end, ctx.saved, ctx.training, ctx.eps = back_end, saved, training, eps
        ctx.bias_dtype = None if bias is None else bias.dtype
        ctx.save_for_backward(input, weight)
        output = _new_output(input, training)
        back_end.forward(input, weight, bias, running, output, saved, training, momentum, eps)
        return output

    @staticmethod
    def backward(ctx: Any, grad_output: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        input, weight = ctx.saved_tensors
        wanted = ctx.needs_input_grad[:3]
        if torch.is_grad_enabled() or not _can_read(ctx.back_end, grad_output, input, weight):
            gradients = derivatives.gradients(grad_output, input, weight, ctx.saved, ctx.training, ctx.eps)
            return (*(gradient if wants else None for gradient, wants in zip(gradients, wanted)), None)

        # In the input's own order, so that undoing a transposition gives the layer before a dense gradient.
        grad_input = torch.empty_like(input) if wanted[0] else None
        grad_weight = weight.new_empty(weight.shape) if wanted[1] else None
        grad_bias = input.new_empty(input.shape[1], dtype=ctx.bias_dtype) if wanted[2] else None
        ctx.back_end.backward(grad_output, input, weight, ctx.saved, (grad_input, grad_weight, grad_bias), ctx.training)
        return grad_input, grad_weight, grad_bias, None


def _can_read(back_end: BackEnd, grad_output: torch.Tensor, input: torch.Tensor, weight: torch.Tensor | None) -> bool:
    return (
        is_plain_eager()
        and back_end.can_read(grad_output)
        and back_end.can_read(input)
        and (weight is None or back_end.can_read(weight))
        and grad_output.dtype == input.dtype
    )
