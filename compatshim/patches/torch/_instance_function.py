"""Runs an autograd Function whose `forward` and `backward` are instance methods."""

from __future__ import annotations

from types import FunctionType, MethodType
from typing import Any

import torch

_OF_THE_CALL = ("save_for_backward", "saved_tensors", "mark_dirty", "mark_non_differentiable")


class Self:
    """What those methods get as `self`: the instance, with autograd's part answered for this one call."""

    def __init__(self, function: Any, ctx: Any) -> None:
        vars(self).update(_function=function, _ctx=ctx)

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # For super().
        return type(self._function)

    def __getattr__(self, name: str) -> Any:
        if name in _OF_THE_CALL:
            return getattr(self._ctx, name)
        if name == "saved_variables":
            return self._ctx.saved_tensors
        if name == "needs_input_grad":
            return self._ctx.needs_input_grad[1:]
        value = getattr(self._function, name)
        is_method = isinstance(value, MethodType) and value.__self__ is self._function
        return MethodType(value.__func__, self) if is_method and isinstance(value.__func__, FunctionType) else value

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._function, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(self._function, name)


class InstanceFunction(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, function: Any, *inputs: Any) -> Any:
        ctx.function = function
        return Self(function, ctx).forward(*inputs)

    @staticmethod
    def backward(ctx: Any, *grad_outputs: Any) -> Any:
        with torch.no_grad():
            grads = Self(ctx.function, ctx).backward(*grad_outputs)
        return (None, *grads) if isinstance(grads, tuple) else (None, grads)


def call(_: Any, function: Any, *inputs: Any) -> Any:
    return InstanceFunction.apply(function, *inputs)
