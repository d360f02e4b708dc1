"""The gradient of a value that lies exactly on a bound of `clamp`, or on the margin of a loss."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.rules import OnCall
from compatshim.era.wrapping import OldModule, with_globals

from ._tensors import both, needs_gradient
from .losses import for_layers, reduced, reduction_of

torch = deferred("torch", globals())

CLAMPS = "clamp clamp_min clamp_max clip clamp_ clamp_min_ clamp_max_ clip_"


def clamp_with_gradient(name: str, input: Any, *args: Any, **kwargs: Any) -> Any:
    clamped = getattr(input.detach(), name.rstrip("_"))(*args, **kwargs)
    result = torch.where(clamped == input, input, clamped)
    return input.copy_(result) if name.endswith("_") else result


def bound_passes_the_gradient(stock: Any, input: Any, *args: Any, **kwargs: Any) -> Any:
    bounds = {**dict(zip(("min", "max"), args)), **kwargs}
    low, high = bounds.get("min"), bounds.get("max")
    is_empty_range = isinstance(low, (int, float)) and isinstance(high, (int, float)) and low > high
    if needs_gradient(input) and "out" not in kwargs and not is_empty_range:
        return partial(clamp_with_gradient, stock.__name__, input, *args, **kwargs)
    return None


def hinge(value: Any) -> Any:
    return torch.where(value < 0, torch.zeros_like(value), value)


def ranking_losses(input1: Any, input2: Any, target: Any, margin: float = 0.0) -> Any:
    return hinge(-target * (input1 - input2) + margin)


def hinge_losses(input: Any, target: Any, margin: float = 1.0) -> Any:
    zeros = torch.zeros_like(input)
    return torch.where(target != 1, hinge(margin - input), zeros) + torch.where(target != -1, input, zeros)


def cosine_losses(input1: Any, input2: Any, target: Any, margin: float = 0.0) -> Any:
    squares = ((input1 * input1).sum(-1) + 1e-12) * ((input2 * input2).sum(-1) + 1e-12)
    cosine = (input1 * input2).sum(-1) / squares.sqrt()
    zeros = torch.zeros_like(cosine)
    return torch.where(target == 1, 1 - cosine, zeros) + torch.where(target == -1, hinge(cosine - margin), zeros)


def triplet_losses(
    anchor: Any, positive: Any, negative: Any, margin: float = 1.0, p: float = 2, eps: float = 1e-6, swap: bool = False
) -> Any:
    distance = partial(OldModule(torch.nn.functional).pairwise_distance, p=p, eps=eps)
    far = distance(anchor, negative)
    if swap:
        far = OldModule(torch).min(far, distance(positive, negative))
    return hinge(margin + distance(anchor, positive) - far)


def margin_passes_the_gradient(losses_of: Any, parameter_count: int) -> Any:
    """Make the action for a loss that takes so many parameters before those of its reduction."""

    def action(stock: Any, *args: Any, **kwargs: Any) -> Any:
        if not any(map(needs_gradient, [*args, *kwargs.values()])):
            return None
        options = {name: kwargs.pop(name) for name in ("size_average", "reduce", "reduction") if name in kwargs}
        reduction = reduction_of(*args[parameter_count:], **options)
        return partial(loss_with_old_gradient, stock, losses_of, args[:parameter_count], kwargs, reduction)

    return action


def loss_with_old_gradient(stock: Any, losses_of: Any, args: Any, kwargs: Any, reduction: str) -> Any:
    with torch.no_grad():
        stock(*args, **kwargs, reduction=reduction)  # It checks the arguments.
    return reduced(losses_of(*args, **kwargs), reduction)


def with_the_old_clamp(stock: Any, *args: Any, **kwargs: Any) -> Any:
    return partial(with_globals(stock, torch=OldModule(torch)), *args, **kwargs)


PATCHES = [
    Behaviour(
        "torch.era.clamp_gradient",
        changed="2.14",
        then="A value that lies on a bound of `clamp` gets its gradient.",
        now="A value that lies on a bound of `clamp` gets no gradient.",
        example="x = torch.zeros(1, requires_grad=True)\nx.clamp(min=0).backward()\nx.grad.item()",
        old_value="1.0",
        remedy="Write `torch.where(x >= low, x, low)`.",
        rules=[OnCall("torch", both(CLAMPS), bound_passes_the_gradient)],
    ),
    Behaviour(
        "torch.era.margin_gradient",
        changed="2.14",
        then="A pair that lies exactly on the margin of a ranking, hinge, cosine or triplet loss gets its gradient.",
        now="A pair that lies exactly on the margin gets no gradient, so equal scores with no margin stay equal.",
        example="x = torch.zeros(1, requires_grad=True)\n"
        "nn.MarginRankingLoss()(x, torch.zeros(1), torch.ones(1)).backward()\nx.grad.item()",
        old_value="-1.0",
        remedy="Give the loss a small margin.",
        rules=[
            OnCall("torch.nn.functional", "margin_ranking_loss", margin_passes_the_gradient(ranking_losses, 4)),
            OnCall("torch.nn.functional", "hinge_embedding_loss", margin_passes_the_gradient(hinge_losses, 3)),
            OnCall("torch.nn.functional", "cosine_embedding_loss", margin_passes_the_gradient(cosine_losses, 4)),
            OnCall("torch.nn.functional", "triplet_margin_loss", margin_passes_the_gradient(triplet_losses, 7)),
            OnCall("torch.nn.functional", "triplet_margin_with_distance_loss", with_the_old_clamp),
        ],
        apply=for_layers(
            "MarginRankingLoss",
            "HingeEmbeddingLoss",
            "CosineEmbeddingLoss",
            "TripletMarginLoss",
            "TripletMarginWithDistanceLoss",
        ),
    ),
]
