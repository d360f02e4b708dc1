"""Hands tensors to the C++ extension. Only importable where that was built."""

from __future__ import annotations

import os

import torch

import compatshim.kernel.cpu._native as _native
from compatshim.kernel import instruction_set
from compatshim.kernel.back_end import Gradients, Running
from compatshim.kernel.cpu import payoff
from compatshim.kernel.cpu.memory import describe, is_addressable

INSTRUCTION_SET = str(instruction_set())
SHARES_TORCH_THREADS = _native.borrow_openmp(os.fsencode(torch._C.__file__))

can_read = is_addressable


def beats_stock(input: torch.Tensor, training: bool) -> bool:
    return payoff.beats_stock(input, training, INSTRUCTION_SET)


def forward(
    input: torch.Tensor,
    weight: torch.Tensor | None,
    bias: torch.Tensor | None,
    running: Running,
    output: torch.Tensor,
    saved: torch.Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
) -> None:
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


def backward(
    grad_output: torch.Tensor,
    input: torch.Tensor,
    weight: torch.Tensor | None,
    saved: torch.Tensor,
    gradients: Gradients,
    training: bool,
) -> None:
    _native.backward(
        INSTRUCTION_SET,
        torch.get_num_threads(),
        describe(grad_output),
        describe(input),
        describe(weight),
        describe(saved),
        describe(gradients[0]),
        describe(gradients[1]),
        describe(gradients[2]),
        training,
    )
