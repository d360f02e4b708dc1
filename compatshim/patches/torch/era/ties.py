"""Which of several equal values wins, and which gets the gradient."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.rules import OnCall
from compatshim.era.wrapping import era_is_before

from ._tensors import both, can_look_at, needs_gradient

torch = deferred("torch", globals())


def last_index(name: str, input: Any, dim: int | None, keepdim: bool) -> Any:
    """Return the index of the last extreme, or of the first NaN."""
    if dim is None:
        found = last_index(name, input.reshape(-1), 0, False)
        return found.view([1] * input.dim()) if keepdim else found
    values, from_the_end = getattr(input.detach().flip(dim), name)(dim, keepdim)
    last = torch.rsub(from_the_end, input.size(dim) - 1)
    if not input.is_floating_point() or (can_look_at(input) and not math.isnan(values.sum().item())):
        return last
    return torch.where(values.isnan(), input.isnan().byte().argmax(dim, keepdim), last)


def values_at(name: str, input: Any, dim: int, indices: Any, keepdim: bool) -> Any:
    """Return what the function `name` returns, given the indices with their dimension kept."""
    pair = input.gather(dim, indices), indices
    return getattr(torch.return_types, name)(pair if keepdim else [part.squeeze(dim).clone() for part in pair])


def last_extreme(name: str, input: Any, dim: int, keepdim: bool) -> Any:
    return values_at(name, input, dim, last_index(name, input, dim, True), keepdim)


def is_ordinary(input: Any) -> bool:
    return isinstance(input, torch.Tensor) and input.dim() > 0 and input.numel() > 0 and not input.is_quantized


def max_takes_the_last(stock: Any, input: Any, dim: Any = None, keepdim: bool = False, **options: Any) -> Any:
    """Take over for a contiguous tensor. Any other went through another kernel, which gave the first."""
    dim = options.pop("axis", dim)
    if isinstance(dim, int) and is_ordinary(input) and input.is_contiguous() and not options:
        return partial(last_extreme, stock.__name__, input, dim, keepdim)
    return None


def argmax_takes_the_last(stock: Any, input: Any, dim: Any = None, keepdim: bool = False, **options: Any) -> Any:
    input = input.byte() if input.dtype is torch.bool else input  # torch 1.2 took a mask.
    dim = options.pop("axis", dim)
    if options or not is_ordinary(input):
        return None
    if era_is_before("torch", "1.4") and not (input if dim is not None else input.reshape(-1)).is_contiguous():
        return partial(stock, input, dim, keepdim)  # It was `max` then.
    return partial(last_index, stock.__name__[len("arg") :], input, dim, keepdim)


def with_gradient_for_each(stock: Any, input: Any) -> Any:
    extreme = stock(input.detach())
    offset = extreme.nan_to_num(posinf=0, neginf=0, nan=float("nan"))  # A sum of infinities is the extreme already.
    return offset + torch.where(input == extreme, input - offset, torch.zeros_like(input)).sum()


def each_tie_gets_the_gradient(stock: Any, input: Any, *args: Any, **kwargs: Any) -> Any:
    return partial(with_gradient_for_each, stock, input) if not (args or kwargs) and needs_gradient(input) else None


def second_of_equals(stock: Any, input: Any, other: Any) -> Any:
    return torch.where(input == other, other, stock(input, other))


def second_gets_the_gradient(stock: Any, input: Any, other: Any = None, *args: Any, **kwargs: Any) -> Any:
    if args or kwargs or not isinstance(other, torch.Tensor) or input.dtype != other.dtype:
        return None
    if input.device == other.device and (needs_gradient(input) or needs_gradient(other)):
        return partial(second_of_equals, stock, input, other)
    return None


def sorted_as_of_old(name: str, input: Any, dim: int, descending: bool) -> Any:
    from ._old_sort import old_order

    order = old_order(input, dim, descending)
    return order if name == "argsort" else values_at("sort", input, dim, order, True)


def sort_unstably(stock: Any, input: Any, dim: int = -1, descending: bool = False) -> Any:
    """Take over for rows of more than 11 values. Shorter ones were sorted stably, as they are today."""
    if is_ordinary(input) and can_look_at(input) and input.size(dim) > 11:
        return partial(sorted_as_of_old, stock.__name__, input, dim, descending)
    return None


def each_median_gets_the_gradient(stock: Any, input: Any) -> Any:
    return each_tie_gets_the_gradient(stock, input) if era_is_before("torch", "1.7") else None


def median_by_selection(stock: Any, input: Any, dim: int, keepdim: bool = False) -> Any:
    if not (is_ordinary(input) and can_look_at(input)) or input.isnan().any():
        return None
    indices = input.kthvalue((input.size(dim) + 1) // 2, dim, True)[1]
    return partial(values_at, "median", input, dim, indices, keepdim)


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
        "torch.era.median_ties",
        changed="1.8",
        then="Of equal values, `median` gives the index that `kthvalue` gives, as on the CPU. Before torch 1.7 and "
        "without a dimension, each of them gets the whole gradient.",
        now="Of equal values, `median` gives the index that a stable sort gives, and they share the gradient.",
        example="torch.ones(6).median(0)[1].item()",
        old_value="0",
        remedy="Break ties explicitly.",
        rules=[
            OnCall("torch", both("median"), median_by_selection),
            OnCall("torch", both("median"), each_median_gets_the_gradient),
        ],
    ),
    Behaviour(
        "torch.era.sort_ties",
        changed="1.7",
        then="On the CPU, `sort` and `argsort` leave equal values in the order of their old quicksort.",
        now="On the CPU, `sort` and `argsort` keep the order of equal values, so a batch sorted by length has another.",
        example="torch.zeros(12).sort()[1].tolist()",
        old_value="[7, 5, 10, 9, 8, 0, 6, 1, 4, 3, 2, 11]",
        remedy="None is needed: either order is sorted.",
        rules=[OnCall("torch", both("sort argsort"), sort_unstably)],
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
]
