"""Adam's update on the CPU, to the last bit of the old one."""

from __future__ import annotations

import functools
import math
import sys
import threading
from typing import Any

from compatshim import Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred

from ._tensors import is_eager
from .optimizers import wrap_steps

torch = deferred("torch", globals())

#: With any other option switched on, the update is left to torch.
OLD_OPTIONS = {"amsgrad", "beta1", "beta2", "lr", "weight_decay", "eps", "decoupled_weight_decay"}

_this_thread = threading.local()


def step_of_an_old_optimizer(stock: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The function that makes the update is not told whose it is."""
    _this_thread.is_in_an_old_step = True
    try:
        return stock(*args, **kwargs)
    finally:
        _this_thread.is_in_an_old_step = False


def is_an_old_update(parameters: list[Any], *lists: Any, **options: Any) -> bool:
    if not getattr(_this_thread, "is_in_an_old_step", False) or not is_eager():
        return False
    for name, value in options.items():
        is_plain = isinstance(value, (int, float)) if name in OLD_OPTIONS else value is None or value is False
        if not is_plain:
            return False
    plain_types = torch.nn.Parameter, torch.Tensor
    return all(type(it) in plain_types and it.is_cpu and it.dtype is torch.float32 for it in parameters)


def old_update(
    stock: Any,
    parameters: list[Any],
    gradients: list[Any],
    means: list[Any],
    squares: list[Any],
    largest_squares: list[Any],
    counters: list[Any],
    *,
    amsgrad: bool,
    beta1: float,
    beta2: float,
    lr: float,
    weight_decay: float,
    eps: float,
    decoupled_weight_decay: bool = False,
    **switched_off: Any,
) -> None:
    for position, (parameter, gradient, mean, square) in enumerate(zip(parameters, gradients, means, squares)):
        count = counters[position].add_(as_tensor(1)).item()
        if weight_decay and decoupled_weight_decay:
            parameter.mul_(1 - lr * weight_decay)
        elif weight_decay:
            gradient = gradient.add(parameter, alpha=weight_decay)
        mean.mul_(as_tensor(beta1)).add_(gradient, alpha=1 - beta1)
        square.mul_(as_tensor(beta2)).addcmul_(gradient, gradient, value=1 - beta2)
        if amsgrad:
            square = torch.maximum(largest_squares[position], square, out=largest_squares[position])
        spread = square.sqrt().div_(as_tensor(math.sqrt(1 - beta2**count))).add_(as_tensor(eps))
        parameter.addcdiv_(mean, spread, value=-lr / (1 - beta1**count))


@functools.lru_cache(maxsize=16)
def as_tensor(number: float) -> Any:
    """An operator would convert a Python number anew at each call, which is half of its time on a small tensor."""
    return torch.scalar_tensor(number, dtype=torch.float32, device="cpu")


def apply(changes: Changes, torch: Any) -> None:
    wrap_steps(changes, "Adam", step_of_an_old_optimizer, notes_use=False)
    changes.wrap(sys.modules["torch.optim.adam"], "_single_tensor_adam", when=is_an_old_update, fix=old_update)


PATCH = Behaviour(
    "torch.era.adam_rounding",
    changed="2.1",
    then="Adam scales its mean gradient and then adds to it. On the CPU and in float32, the update has the old bits "
    "from torch 1.3 on.",
    now="Adam interpolates its mean gradient, which rounds in another way and turns an infinite one into NaN.",
    example="p = torch.ones(1, requires_grad=True)\noptimizer = torch.optim.Adam([p])\n"
    'p.grad = torch.tensor([float("inf")])\noptimizer.step()\noptimizer.step()\noptimizer.state[p]["exp_avg"].item()',
    old_value="inf",
    remedy="None is needed: the two differ in the last bit.",
    apply=apply,
)
