"""The C++ kernel as a differentiable torch operation. Only importable where the extension was built."""

from __future__ import annotations

import os
from typing import Any

import torch

from compatshim.kernel import _native, derivatives, instruction_set
from compatshim.kernel.context import is_plain_eager
from compatshim.kernel.layout import CHANNELS_LAST, keeps_channels_last
from compatshim.kernel.memory import describe, is_addressable

INSTRUCTION_SET = str(instruction_set())
SHARES_TORCH_THREADS = _native.borrow_openmp(os.fsencode(torch._C.__file__))

# For each channel: the mean in two parts, and the inverse standard deviation.
_SAVED_PER_CHANNEL = 3


def batch_norm(
    input: torch.Tensor,
    weight: torch.Tensor | None,
    bias: torch.Tensor | None,
    running_mean: torch.Tensor | None,
    running_var: torch.Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
) -> torch.Tensor:
    """For the calls that `routing.fits_kernel` admits."""
    learns = (weight is not None and weight.requires_grad) or (bias is not None and bias.requires_grad)
    if (learns or input.requires_grad) and torch.is_grad_enabled():
        return FusedBatchNorm.apply(input, weight, bias, (running_mean, running_var), training, momentum, eps)
    return _forward(input, weight, bias, (running_mean, running_var), None, training, momentum, eps)


def _forward(
    input: torch.Tensor,
    weight: torch.Tensor | None,
    bias: torch.Tensor | None,
    running: tuple[torch.Tensor | None, torch.Tensor | None],
    saved: torch.Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
) -> torch.Tensor:
    layout = CHANNELS_LAST[input.dim()] if keeps_channels_last(input, training) else torch.contiguous_format
    output = torch.empty_like(input, memory_format=layout)
    _native.forward(
        INSTRUCTION_SET,
        torch.get_num_threads(),
        describe(input),
        describe(weight),
        describe(bias),
        describe(running[0]),
        describe(running[1]),
        describe(output),
        describe(saved),
        training,
        momentum,
        eps,
    )
    return output


class FusedBatchNorm(torch.autograd.Function):
    """Saves the input itself and a few numbers for each channel."""

    @staticmethod
    def forward(
        ctx: Any,
        input: torch.Tensor,
        weight: torch.Tensor | None,
        bias: torch.Tensor | None,
        running: tuple[torch.Tensor | None, torch.Tensor | None],
        training: bool,
        momentum: float,
        eps: float,
    ) -> torch.Tensor:
        saved = input.new_empty(_SAVED_PER_CHANNEL * input.shape[1], dtype=torch.float64)
        # Not by save_for_backward: hooks that compress saved tensors would round it.
        ctx.saved, ctx.training, ctx.eps = saved, training, eps
        ctx.bias_dtype = None if bias is None else bias.dtype
        ctx.save_for_backward(input, weight)
        return _forward(input, weight, bias, running, saved, training, momentum, eps)

    @staticmethod
    def backward(ctx: Any, grad_output: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        input, weight = ctx.saved_tensors
        wanted = ctx.needs_input_grad[:3]
        if torch.is_grad_enabled() or not _can_read(grad_output, input, weight):
            gradients = derivatives.gradients(grad_output, input, weight, ctx.saved, ctx.training, ctx.eps)
            return (*(gradient if wants else None for gradient, wants in zip(gradients, wanted)), *[None] * 4)

        # In the input's own order, so that undoing a transposition gives the layer before a dense gradient.
        grad_input = torch.empty_like(input) if wanted[0] else None
        grad_weight = weight.new_empty(weight.shape) if wanted[1] else None
        grad_bias = input.new_empty(input.shape[1], dtype=ctx.bias_dtype) if wanted[2] else None
        _native.backward(
            INSTRUCTION_SET,
            torch.get_num_threads(),
            describe(grad_output),
            describe(input),
            describe(weight),
            describe(ctx.saved),
            describe(grad_input),
            describe(grad_weight),
            describe(grad_bias),
            ctx.training,
        )
        return grad_input, grad_weight, grad_bias, None, None, None, None


def _can_read(grad_output: torch.Tensor, input: torch.Tensor, weight: torch.Tensor | None) -> bool:
    return (
        is_plain_eager()
        and is_addressable(grad_output)
        and is_addressable(input)
        and (weight is None or is_addressable(weight))
        and grad_output.dtype == input.dtype
    )
