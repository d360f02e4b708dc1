"""Which of several equal values wins, and which gets the gradient."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.rules import OnCall

from ._tensors import both, needs_gradient

torch = deferred("torch", globals())


def last_extreme(name: str, input: Any, dim: int, keepdim: bool) -> Any:
    found = getattr(input.flip(dim), name)(dim, keepdim)
    return type(found)((found[0], input.size(dim) - 1 - found[1]))


def last_index(name: str, input: Any, dim: int | None, keepdim: bool) -> Any:
    if dim is None:
        found = input.numel() - 1 - getattr(input.reshape(-1).flip(0), name)()
        return found.view([1] * input.dim()) if keepdim else found
    return input.size(dim) - 1 - getattr(input.flip(dim), name)(dim, keepdim)


def is_ordinary(input: Any) -> bool:
    return isinstance(input, torch.Tensor) and input.dim() > 0 and input.numel() > 0 and not input.is_quantized


def max_takes_the_last(stock: Any, input: Any, dim: Any = None, keepdim: bool = False, **options: Any) -> Any:
    dim = options.pop("axis", dim)
    if isinstance(dim, int) and is_ordinary(input) and not options:
        return partial(last_extreme, stock.__name__, input, dim, keepdim)
    return None


def argmax_takes_the_last(stock: Any, input: Any, dim: Any = None, keepdim: bool = False, **options: Any) -> Any:
    input = input.byte() if input.dtype is torch.bool else input  # torch 1.2 took a mask.
    dim = options.pop("axis", dim)
    return partial(last_index, stock.__name__, input, dim, keepdim) if is_ordinary(input) and not options else None


def with_gradient_for_each(stock: Any, input: Any) -> Any:
    extreme = stock(input)
    zero = (extreme - extreme.detach()).nan_to_num()
    return extreme.detach() + zero * (input == extreme).sum()


def each_tie_gets_the_gradient(stock: Any, input: Any, *args: Any, **kwargs: Any) -> Any:
    return partial(with_gradient_for_each, stock, input) if not (args or kwargs) and needs_gradient(input) else None


def second_of_equals(name: str, input: Any, other: Any) -> Any:
    wins = input > other if name.startswith("max") else input < other
    return torch.where(wins | input.isnan(), input, other)


def second_gets_the_gradient(stock: Any, input: Any, other: Any = None, *args: Any, **kwargs: Any) -> Any:
    if args or kwargs or not isinstance(other, torch.Tensor) or input.dtype != other.dtype:
        return None
    if input.device == other.device and (needs_gradient(input) or needs_gradient(other)):
        return partial(second_of_equals, stock.__name__, input, other)
    return None


def clamp_with_gradient(stock: Any, input: Any, args: Any, kwargs: Any) -> Any:
    clamped = stock(input.detach(), *args, **kwargs)
    return torch.where(clamped == input, input, clamped)


def bound_passes_the_gradient(stock: Any, input: Any, *args: Any, **kwargs: Any) -> Any:
    if (
        needs_gradient(input)
        and "out" not in kwargs
        and not any(needs_gradient(it) for it in [*args, *kwargs.values()])
    ):
        return partial(clamp_with_gradient, stock, input, args, kwargs)
    return None


def reduces_a_dimension(node: Any, source: Any) -> bool:
    if source.kind(node) != "Call" or source.last_name(node) not in ("max", "min") or not source.is_torch(node):
        return False
    dimension = node.args[1:2] if source.name(node.func).startswith("torch.") else node.args[:1]
    return source.keyword(node, "dim") is not None or any(map(source.is_integer_literal, dimension))


def is_argmax(node: Any, source: Any) -> bool:
    return source.kind(node) == "Call" and source.last_name(node) in ("argmax", "argmin") and source.is_torch(node)


PATCHES = [
    Behaviour(
        "torch.era.max_ties",
        changed="1.6",
        then="Of equal values, `max` and `min` along a dimension give the last index, as on the CPU. "
        "Without a dimension, each of them gets the whole gradient.",
        now="Of equal values, `max` and `min` give the first index, and share the gradient.",
        example="torch.tensor([1.0, 3.0, 3.0]).max(0)[1].item()",
        old_value="2",
        remedy="Break ties explicitly.",
        rules=[
            OnCall("torch", both("max min"), max_takes_the_last),
            OnCall("torch", both("max min"), each_tie_gets_the_gradient),
        ],
        finds=[reduces_a_dimension],
    ),
    Behaviour(
        "torch.era.argmax_ties",
        changed="1.7",
        then="Of equal values, `argmax` and `argmin` give the last, as on the CPU.",
        now="Of equal values, `argmax` and `argmin` give the first.",
        example="torch.tensor([1.0, 3.0, 3.0]).argmax().item()",
        old_value="2",
        remedy="Break ties explicitly.",
        rules=[OnCall("torch", both("argmax argmin"), argmax_takes_the_last)],
        finds=[is_argmax],
    ),
    Behaviour(
        "torch.era.maximum_gradient",
        changed="1.10",
        then="Where `a` equals `b`, `max(a, b)` and `min(a, b)` give the gradient to `b`.",
        now="Where `a` equals `b`, `max(a, b)` and `min(a, b)` give half of the gradient to each.",
        example="x = torch.ones(1, requires_grad=True)\ntorch.max(torch.ones(1), x).backward()\nx.grad.item()",
        old_value="1.0",
        remedy="Write `torch.where(a > b, a, b)`.",
        rules=[OnCall("torch", both("max min maximum minimum"), second_gets_the_gradient)],
    ),
    Behaviour(
        "torch.era.clamp_gradient",
        changed="2.14",
        then="A value that lies on a bound of `clamp` gets its gradient.",
        now="A value that lies on a bound of `clamp` gets no gradient.",
        example="x = torch.zeros(1, requires_grad=True)\nx.clamp(min=0).backward()\nx.grad.item()",
        old_value="1.0",
        remedy="Write `torch.where(x >= low, x, low)`.",
        rules=[OnCall("torch", both("clamp clamp_min clamp_max clip"), bound_passes_the_gradient)],
    ),
]
