"""Cross entropy with label smoothing or soft targets, which came with torch 1.10."""

from __future__ import annotations

from typing import Any

import torch
import torch.nn.functional as F


def cross_entropy_takes(input: Any, target: Any, *args: Any, label_smoothing: Any = None, **kwargs: Any) -> bool:
    if label_smoothing is not None:
        return 0 <= label_smoothing <= 1
    return target.is_floating_point() and target.shape == input.shape


def cross_entropy(
    stock: Any,
    input: Any,
    target: Any,
    weight: Any = None,
    *,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Any:
    surprises = -input.log_softmax(1)
    if weight is not None:
        surprises = surprises * weight.reshape(-1, *[1] * (input.dim() - 2))
    if target.is_floating_point() and target.shape == input.shape:
        losses = (surprises * (target * (1 - label_smoothing) + label_smoothing / input.size(1))).sum(1)
        count = losses.numel()
    else:
        counts = target != ignore_index
        hard = stock(input, target, weight, ignore_index=ignore_index, reduction="none")
        losses = (1 - label_smoothing) * hard + label_smoothing * surprises.mean(1).masked_fill(~counts, 0)
        count = counts.sum() if weight is None else weight[target[counts]].sum()
    return [losses, losses.sum() / count, losses.sum()][torch.nn._reduction.get_enum(reduction)]


def asks_to_smooth(loss: Any, *args: Any, label_smoothing: float, **kwargs: Any) -> bool:
    return 0 <= label_smoothing <= 1


def init_smoothing(stock: Any, loss: Any, *args: Any, label_smoothing: float, **kwargs: Any) -> None:
    stock(loss, *args, **kwargs)
    # The mark tells this loss from a subclass that has a `label_smoothing` of its own.
    loss.label_smoothing, loss._smooths = label_smoothing, True


def smoothed_loss(_: Any, loss: Any, input: Any, target: Any) -> Any:
    options = {name: getattr(loss, name) for name in ("ignore_index", "reduction", "label_smoothing")}
    return cross_entropy(F.cross_entropy, input, target, loss.weight, **options)
