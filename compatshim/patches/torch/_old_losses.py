"""Losses and layers on the arguments that torch has stopped taking.

Each `*_took` tells whether an old release took the call, and each `*_is_plain` whether it can mean only one thing.
"""

from __future__ import annotations

from typing import Any

import torch
from torch.nn import _reduction


def bce_took(input: Any, target: Any, *args: Any, **kwargs: Any) -> bool:
    is_odd = target.shape != input.shape or target.dtype != input.dtype or bool(((target < 0) | (target > 1)).any())
    return is_odd and input.numel() == target.numel() and input.is_floating_point()


def bce_is_plain(input: Any, target: Any, *args: Any, **kwargs: Any) -> bool:
    """The labels are probabilities, and only their dtype or axes of size one differ."""
    lines_up = input.squeeze().shape == target.squeeze().shape or 1 in (input.dim(), target.dim())
    return bce_took(input, target) and lines_up and bool(((target >= 0) & (target <= 1)).all())


def bce(
    stock: Any,
    input: Any,
    target: Any,
    weight: Any = None,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
) -> Any:
    """Elements were paired in order, whatever the two shapes."""
    if size_average is not None or reduce is not None:
        reduction = _reduction.legacy_get_string(size_average, reduce)
    if weight is not None:
        weight = weight.expand(target.shape).reshape(input.shape)
    target = target.reshape(input.shape).to(input.dtype)
    if not ((target < 0) | (target > 1)).any():
        return stock(input, target, weight, reduction=reduction)
    # The loss is linear in the target, so two calls with valid targets give it for any other.
    ones = torch.ones_like(target)
    if_true, if_false = (stock(input, valid, weight, reduction="none") for valid in (ones, 1 - ones))
    losses = target * if_true + (1 - target) * if_false
    return [losses, losses.mean(), losses.sum()][_reduction.get_enum(reduction)]


def has_integer_target(input: Any, target: Any, *args: Any, **kwargs: Any) -> bool:
    return input.is_floating_point() and not (target.is_floating_point() or target.is_complex())


def kl_div_is_plain(input: Any, target: Any, *args: Any, **kwargs: Any) -> bool:
    """The target is one-hot, and not a list of classes."""
    is_one_hot = target.shape == input.shape and bool(((target == 0) | (target == 1)).all())
    return is_one_hot and has_integer_target(input, target)


def with_float_target(stock: Any, input: Any, target: Any, *args: Any, **kwargs: Any) -> Any:
    # Releases differ on a negative target, which is no probability.
    return stock(input, target if (target < 0).any() else target.to(input.dtype), *args, **kwargs)


def three_operands(names: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
    """Takes those that were given by keyword out of `kwargs`."""
    return [*args[:3], *(kwargs.pop(name) for name in names.split()[len(args) :])]


def ranks_differ(names: str, /, *args: Any, **kwargs: Any) -> bool:
    ranks = {operand.dim() for operand in three_operands(names, args, kwargs)}
    return len(ranks) > 1 and 0 not in ranks


def ranking_is_plain(names: str, /, *args: Any, **kwargs: Any) -> bool:
    """Broadcasting makes no more pairs than the largest operand has, as (N, 1) against (N,) would."""
    operands = three_operands(names, args, kwargs)
    pairs = torch.broadcast_tensors(*operands)[0].numel()
    return ranks_differ(names, *operands) and pairs == max(operand.numel() for operand in operands)


def with_equal_ranks(names: str, stock: Any, /, *args: Any, **kwargs: Any) -> Any:
    operands = three_operands(names, args, kwargs)
    rank = max(operand.dim() for operand in operands)
    return stock(*(operand[(None,) * (rank - operand.dim())] for operand in operands), *args[3:], **kwargs)


def instance_norm_took(input: Any, *args: Any, **kwargs: Any) -> bool:
    return input.dim() > 2 and input.shape[2:].numel() == 1


def instance_norm(
    _: Any,
    input: Any,
    running_mean: Any = None,
    running_var: Any = None,
    weight: Any = None,
    bias: Any = None,
    use_input_stats: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Any:
    """Only the Python function refuses it."""
    cudnn = torch.backends.cudnn.enabled
    return torch.instance_norm(input, weight, bias, running_mean, running_var, use_input_stats, momentum, eps, cudnn)
