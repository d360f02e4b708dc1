from __future__ import annotations

from types import MethodType
from typing import Any

from compatshim import Changes, Patch
from compatshim.kit import at_first_use


def has_instance_methods(function: Any, /, *inputs: Any) -> bool:
    return isinstance(function.forward, MethodType) and function.forward.__self__ is function


def apply(changes: Changes, torch: Any) -> None:
    call = at_first_use(f"{__package__}._instance_function")("call")
    changes.wrap(torch.autograd.Function, "__call__", when=has_instance_methods, fix=call, raises=RuntimeError)


def reproduce() -> None:
    import torch

    class ScaledSquare(torch.autograd.Function):
        def __init__(self, factor: float) -> None:
            self.factor = factor

        def forward(self, x: Any) -> Any:
            self.save_for_backward(x)
            return x * x

        def backward(self, grad: Any) -> Any:
            return grad * 2 * self.saved_tensors[0] * self.factor

    x = torch.tensor([1.0, 2.0], requires_grad=True)
    ScaledSquare(-3.0)(x).sum().backward()
    assert x.grad.tolist() == [-6, -12]


PATCH = Patch(
    "torch.instance_functions",
    fault="Since torch 1.5 an autograd Function cannot be called as an instance, with `forward(self, ...)`.",
    fix="Runs its two methods inside a static Function, with `save_for_backward` and the state on `self`.",
    remedy="Make both methods static, keep the state on `ctx`, and call `apply`.",
    link="https://docs.pytorch.org/docs/stable/autograd.html#torch.autograd.Function",
    symptoms=[r"Legacy autograd function with non-static forward method"],
    releases=">=1.5",
    apply=apply,
    reproducer=reproduce,
)
