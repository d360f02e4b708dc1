"""Finds the 16-bit CPU calls that an operator has no kernel for, and computes them in float32."""

from __future__ import annotations

import functools
import math
from typing import Any

from compatshim.kit.probes import autocast_dtype, refuses_dtypes
from compatshim.kit.widening import in_float32, leaves, mapped, written_to

LARGEST_HALF = 65504.0


class Operator:
    """Learns which calls of one operator lack a kernel, by trying each kind once on tensors of its own."""

    def __init__(self, torch: Any, stock: Any, name: str, random: bool) -> None:
        self.torch, self.stock, self.random = torch, stock, random
        self.halves = torch.float16, torch.bfloat16
        in_place = name.startswith("__i") or (name.endswith("_") and not name.endswith("__"))
        self.written = (0,) if in_place else (3, 4) if name == "instance_norm" else ()
        self.lacks_kernel: dict[Any, bool] = {}
        # This one cannot be tried: the missing kernel aborts the process.
        aborts = name == "adaptive_avg_pool3d" and torch.__version__.startswith("1.8.")
        self.aborts_on = [torch.bfloat16] if aborts else []

    def half_dtype(self, operands: list[Any]) -> Any:
        """The one 16-bit dtype of a CPU call. Mixed dtypes are the caller's mistake, or work already."""
        tensors = [it for it in operands if isinstance(it, self.torch.Tensor) and it.is_floating_point()]
        dtypes = {it.dtype for it in tensors if it.dim()} or {it.dtype for it in tensors}
        dtypes.update(it for it in operands if isinstance(it, self.torch.dtype))
        if len(dtypes) == 1 and (dtype := dtypes.pop()) in self.halves:
            return dtype if all(it.device.type == "cpu" and it.layout == self.torch.strided for it in tensors) else None
        return None

    def stock_fails(self, /, *args: Any, **kwargs: Any) -> bool:
        operands = list(leaves((args, tuple(kwargs.values()))))
        dtype = self.half_dtype(operands)
        if dtype is None or dtype in self.aborts_on:
            return dtype is not None
        recording, autocast = self.torch.is_grad_enabled(), autocast_dtype("cpu")
        kind = recording, autocast, tuple(kwargs), tuple(map(self.kind_of, operands))
        if kind not in self.lacks_kernel:
            call = functools.partial(self.attempt, mapped(self.blueprint, (args, kwargs)), recording)
            self.lacks_kernel[kind] = refuses_dtypes(call, dtype, autocast=autocast)
        return self.lacks_kernel[kind]

    def kind_of(self, operand: Any) -> Any:
        if isinstance(operand, self.torch.Tensor):
            # Sizes count coarsely: they pick among kernels, but probing every shape would double the work.
            sizes = tuple(min(int(size), 2) for size in operand.shape), int(operand.numel()).bit_length()
            return operand.dtype, sizes, operand.is_contiguous(), operand.requires_grad
        if isinstance(operand, float):
            return operand if operand in (0, 0.5, 1, 2) else float  # Powers and dropout treat these apart.
        return min(operand, 4) if isinstance(operand, int) else operand if isinstance(operand, str) else type(operand)

    def blueprint(self, operand: Any) -> Any:
        return Blueprint(operand) if isinstance(operand, self.torch.Tensor) else operand

    def attempt(self, blueprints: Any, recording: bool, dtype: Any) -> None:
        """The call, with `dtype` in the place of its 16-bit one."""
        torch = self.torch

        def build(operand: Any) -> Any:
            if isinstance(operand, Blueprint):
                return operand.build(torch, dtype if operand.dtype in self.halves else operand.dtype)
            if isinstance(operand, float) and math.isfinite(operand):  # An overflow is no missing kernel.
                return max(-LARGEST_HALF, min(operand, LARGEST_HALF))
            return dtype if any(operand is half for half in self.halves) else operand

        with torch.random.fork_rng(devices=[], enabled=self.random), torch.set_grad_enabled(recording):
            args, kwargs = mapped(build, blueprints)
            outputs = [it for it in leaves(self.stock(*args, **kwargs)) if getattr(it, "requires_grad", False)]
            inputs = [it for it in leaves((args, tuple(kwargs.values()))) if getattr(it, "requires_grad", False)]
            if outputs and inputs:  # Not `backward`, which `try` and `compare` would count as a step.
                torch.autograd.grad([it.float().sum() for it in outputs], inputs, allow_unused=True)

    def compute(self, stock: Any, /, *args: Any, out: Any = None, **kwargs: Any) -> Any:
        dtype = self.half_dtype(list(leaves((args, tuple(kwargs.values())))))
        return written_to(out, in_float32(stock, dtype, args, kwargs, self.written))


class Blueprint:
    """What it takes to make a tensor like the caller's, without touching theirs."""

    def __init__(self, tensor: Any) -> None:
        self.shape, self.dtype, self.requires_grad = tuple(map(int, tensor.shape)), tensor.dtype, tensor.requires_grad

    def build(self, torch: Any, dtype: Any) -> Any:
        value = 0.5 if dtype.is_floating_point else 0
        return torch.full(self.shape, value, dtype=dtype, device="cpu").requires_grad_(self.requires_grad).clone()
