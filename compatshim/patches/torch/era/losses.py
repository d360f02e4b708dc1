"""Losses and distances at the edges of their domains."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim import Call, Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.rules import OnCall
from compatshim.era.wrapping import (
    run_forward_as_old_code,
)

from ._tensors import is_eager, is_integer_tensor

torch = deferred("torch", globals())

_TINY = 1e-12


def old_binary_cross_entropy(stock: Any, input: Any, target: Any, weight: Any, reduction: str) -> Any:
    target = target.reshape(input.shape).to(input.dtype)
    stock(input.detach(), target.detach().clamp(0, 1))  # It refuses what is no probability, as it always did.
    losses = -(target * (input + _TINY).log() + (1 - target) * (1 - input + _TINY).log())
    losses = losses if weight is None else losses * weight
    return losses if reduction == "none" else losses.sum() if reduction == "sum" else losses.mean()


def bounded_by_epsilon(
    stock: Any,
    input: Any,
    target: Any,
    weight: Any = None,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
) -> Any:
    if input.numel() != target.numel() or input.dtype not in (torch.float32, torch.float64):
        return None
    if is_eager() and input.device.type == "cpu" and input.min().item() > _TINY * 1e6 and input.max().item() < 1:
        return None  # Nothing is near the edge.
    if size_average is not None or reduce is not None:
        reduction = "none" if reduce is False else "sum" if size_average is False else "mean"
    return partial(old_binary_cross_entropy, stock, input, target, weight, reduction)


def zero_if_all_ignored(stock: Any, input: Any, target: Any, args: Any, kwargs: Any) -> Any:
    loss = stock(input, target, *args, **kwargs)
    if loss.dim() > 0 or (loss.device.type == "cpu" and is_eager() and loss.item() == loss.item()):
        return loss
    ignored = args[2] if len(args) > 2 else kwargs.get("ignore_index", -100)
    return torch.where((target != ignored).any(), loss, torch.zeros_like(loss))


def mean_of_nothing(stock: Any, input: Any, target: Any, *args: Any, **kwargs: Any) -> Any:
    return partial(zero_if_all_ignored, stock, input, target, args, kwargs) if is_integer_tensor(target) else None


def without_empty_targets(stock: Any, input: Any, target: Any, args: Any, kwargs: Any) -> Any:
    """A target of 1 beside a log-probability of 0 adds nothing, to the loss or to a gradient."""
    is_empty = target <= 0
    dtype = torch.result_type(input, target)
    input, target = torch.broadcast_tensors(input.to(dtype), target.to(dtype))
    return stock(input.masked_fill(is_empty, 0), target.masked_fill(is_empty, 1), *args, **kwargs)


def skip_empty_targets(stock: Any, input: Any, target: Any, *args: Any, **kwargs: Any) -> Any:
    position = 3 if stock is torch.nn.functional.kl_div else 1
    if kwargs.get("log_target") or any(args[position:]) or not torch.result_type(input, target).is_floating_point:
        return None
    return partial(without_empty_targets, stock, input, target, args, kwargs)


def along_second_dimension(
    stock: Any, x1: Any, x2: Any, p: float = 2.0, eps: float = 1e-6, keepdim: bool = False
) -> Any:
    if max(x1.dim(), x2.dim()) <= 2:
        return None
    return partial(torch.norm, x1 - x2 + eps, p, 1, keepdim)


def old_cosine(x1: Any, x2: Any, dim: int, eps: float) -> Any:
    squares = (x1 * x1).sum(dim) * (x2 * x2).sum(dim)
    return (x1 * x2).sum(dim) / squares.clamp_min(eps * eps).sqrt()


def bound_the_product(stock: Any, x1: Any, x2: Any, dim: int = 1, eps: float = 1e-8) -> Any:
    is_usual = x1.shape == x2.shape and x1.dtype == x2.dtype and x1.dtype in (torch.float32, torch.float64)
    return partial(old_cosine, x1, x2, dim, eps) if is_usual else None


def for_layers(*names: str) -> Any:
    def apply(changes: Changes, torch: Any) -> None:
        for name in names:
            run_forward_as_old_code(changes, getattr(torch.nn, name))

    return apply


PATCHES = [
    Behaviour(
        "torch.era.saturated_bce",
        changed="1.5",
        changes_values=True,
        then="Binary cross entropy adds 1e-12 before the logarithm, so a sure mistake costs 27.6.",
        now="A sure mistake costs 100 in binary cross entropy.",
        example="round(nn.BCELoss()(torch.zeros(1), torch.ones(1)).item(), 2)",
        old_value="27.63",
        remedy="Use `binary_cross_entropy_with_logits`.",
        rules=[OnCall("torch.nn.functional", "binary_cross_entropy", bounded_by_epsilon)],
        apply=for_layers("BCELoss"),
    ),
    Behaviour(
        "torch.era.pairwise_distance",
        changed="1.10",
        changes_values=True,
        then="`pairwise_distance` measures along the second dimension.",
        now="`pairwise_distance` measures along the last dimension.",
        example="tuple(F.pairwise_distance(torch.ones(2, 3, 4), torch.ones(2, 3, 4)).shape)",
        old_value="(2, 4)",
        remedy="Write `(a - b).norm(dim=1)`.",
        rules=[OnCall("torch.nn.functional", "pairwise_distance", along_second_dimension)],
        apply=for_layers("PairwiseDistance"),
        finds=[Call("torch.nn.functional.pairwise_distance"), Call("torch.nn.PairwiseDistance")],
    ),
    Behaviour(
        "torch.era.all_targets_ignored",
        changed="1.11",
        changes_values=True,
        then="The mean cross entropy of a batch whose targets are all ignored is 0.",
        now="The mean cross entropy of a batch whose targets are all ignored is NaN.",
        example="nn.CrossEntropyLoss(ignore_index=0)(torch.zeros(2, 3), torch.tensor([0, 0])).item()",
        old_value="0.0",
        remedy='Use `reduction="sum"`, and divide by a count that is at least 1.',
        rules=[OnCall("torch.nn.functional", "cross_entropy nll_loss", mean_of_nothing)],
        apply=for_layers("CrossEntropyLoss", "NLLLoss"),
        finds=[Call(name, keyword="ignore_index") for name in ("*.cross_entropy", "*.nll_loss", "torch.nn.*Loss")],
    ),
    Behaviour(
        "torch.era.cosine_epsilon",
        changed="1.12",
        changes_values=True,
        then="`cosine_similarity` bounds the product of the two norms by `eps`.",
        now="`cosine_similarity` bounds each norm by `eps`.",
        example="x = torch.tensor([[1e-5]])\nround(F.cosine_similarity(x, x).item(), 3)",
        old_value="0.01",
        remedy="Scale very small vectors up first.",
        rules=[OnCall("torch.nn.functional", "cosine_similarity", bound_the_product)],
        apply=for_layers("CosineSimilarity"),
    ),
    Behaviour(
        "torch.era.kl_div_empty_targets",
        changed="1.13",
        changes_values=True,
        then="`kl_div` skips targets that are not positive.",
        now="`kl_div` is NaN for a negative target, or a zero one beside `-inf`.",
        example='nn.KLDivLoss(reduction="sum")(torch.tensor([-float("inf"), -1.0]), torch.tensor([0.0, 1.0])).item()',
        old_value="1.0",
        remedy="Mask those targets out.",
        rules=[
            OnCall("torch.nn.functional", "kl_div", skip_empty_targets),
            OnCall("torch", "kl_div", skip_empty_targets),
        ],
        apply=for_layers("KLDivLoss"),
    ),
]
