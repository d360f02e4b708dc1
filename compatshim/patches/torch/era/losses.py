"""Losses and distances at the edges of their domains."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from compatshim import Call, Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.rules import OnCall
from compatshim.era.wrapping import run_forward_as_old_code

from ._tensors import can_look_at, is_integer_tensor

torch = deferred("torch", globals())

_TINY = 1e-12


def reduction_of(size_average: Any = None, reduce: Any = None, reduction: str = "mean") -> str:
    """Return the reduction that a loss's three arguments for it stand for."""
    if size_average is None and reduce is None:
        return "mean" if reduction == "elementwise_mean" else reduction
    if reduce is not None and not reduce:
        return "none"
    return "mean" if size_average is None or size_average else "sum"


def reduced(losses: Any, reduction: str) -> Any:
    if reduction not in ("none", "sum", "mean"):
        raise ValueError(f"{reduction} is not a valid value for reduction")
    return losses if reduction == "none" else getattr(losses, reduction)()


def old_log(share: Any) -> Any:
    return share.masked_fill(share == 0, _TINY).log()


def old_binary_cross_entropy(stock: Any, input: Any, target: Any, weight: Any, reduction: str) -> Any:
    target, share = target.reshape(input.shape).to(input.dtype), input.detach()
    stock(share, target.detach().clamp(0, 1))  # It refuses what is no probability, as it always did.
    losses = -(target * old_log(share) + (1 - target) * old_log(1 - share))
    # The old gradient was (x - t) / ((x + tiny) * (1 - x + tiny)), which is the derivative of this.
    label = target.detach()
    integral = -((label + _TINY) * (input + _TINY).log() + (1 - label + _TINY) * (1 - input + _TINY).log())
    losses = losses + (integral - integral.detach())
    return reduced(losses if weight is None else losses * weight, reduction)


def bounded_by_epsilon(stock: Any, input: Any, target: Any, weight: Any = None, *args: Any, **kwargs: Any) -> Any:
    if input.numel() != target.numel() or input.dtype not in (torch.float32, torch.float64):
        return None
    if can_look_at(input) and input.min().item() > _TINY * 1e6 and input.max().item() < 1:
        return None  # Nothing is near the edge.
    return partial(old_binary_cross_entropy, stock, input, target, weight, reduction_of(*args, **kwargs))


def zero_if_nothing_counts(loss_with: Any, target: Any, weight: Any, ignore_index: int) -> Any:
    """Return the mean loss, or the sum where the mean would divide by a total weight of zero."""
    if can_look_at(target):
        loss = loss_with(reduction="mean")
        return loss_with(reduction="sum") if math.isnan(loss.item()) else loss
    counts = target != ignore_index
    if weight is None:
        loss = loss_with(reduction="mean")
        return torch.where(counts.any(), loss, torch.zeros_like(loss))
    total = weight[target.masked_fill(~counts, 0)].masked_fill(~counts, 0).sum()
    return loss_with(reduction="sum") / total.masked_fill(total == 0, 1)


def mean_of_nothing(
    stock: Any,
    input: Any,
    target: Any,
    weight: Any = None,
    size_average: Any = None,
    ignore_index: int = -100,
    reduce: Any = None,
    reduction: str = "mean",
    **options: Any,
) -> Any:
    """Take over a mean over classes. That of an empty batch always was NaN."""
    if not (is_integer_tensor(target) and target.numel()) or reduction_of(size_average, reduce, reduction) != "mean":
        return None
    loss_with = partial(stock, input, target, weight, ignore_index=ignore_index, **options)
    return partial(zero_if_nothing_counts, loss_with, target, weight, ignore_index)


def without_empty_targets(input: Any, target: Any, reduction: str) -> Any:
    is_empty = target <= 0
    dtype = torch.result_type(input, target)
    log_shares, shares = torch.broadcast_tensors(input.to(dtype), target.to(dtype))
    shares = shares.masked_fill(shares == 0, 1)
    losses = (shares * (shares.log() - log_shares.masked_fill(is_empty, 0))).masked_fill(is_empty, 0)
    if reduction == "batchmean":
        return losses.sum() / input.size(0) if input.dim() else losses.sum()
    return reduced(losses, reduction)


def skip_empty_targets(
    stock: Any,
    input: Any,
    target: Any,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
    log_target: bool = False,
) -> Any:
    if log_target or not torch.result_type(input, target).is_floating_point:
        return None
    if can_look_at(target) and target.is_floating_point() and bool((target > 0).all()):
        return None
    return partial(without_empty_targets, input, target, reduction_of(size_average, reduce, reduction))


def skip_empty_targets_in_the_operator(stock: Any, input: Any, target: Any, reduction: int = 0, **options: Any) -> Any:
    return skip_empty_targets(stock, input, target, reduction=("none", "mean", "sum")[reduction], **options)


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
    is_usual = x1.dim() == x2.dim() and x1.dtype == x2.dtype and x1.dtype in (torch.float32, torch.float64)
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
        then="Binary cross entropy takes a probability of 0 for 1e-12, so a sure mistake costs 27.6.",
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
        then="The mean cross entropy of a batch whose targets are all ignored, or have no weight, is 0.",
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
            OnCall("torch", "kl_div", skip_empty_targets_in_the_operator),
        ],
        apply=for_layers("KLDivLoss"),
    ),
]
