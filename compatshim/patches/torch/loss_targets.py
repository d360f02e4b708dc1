from __future__ import annotations

from functools import partial
from typing import Any

from compatshim import Changes, Patch
from compatshim.kit import at_first_use
from compatshim.kit.operators import wrap_operator

OPERANDS = {"margin_ranking_loss": "input1 input2 target", "triplet_margin_loss": "anchor positive negative"}


def apply(changes: Changes, torch: Any) -> None:
    old, functional = at_first_use(f"{__package__}._old_losses"), torch.nn.functional
    wrap_operator(changes, functional, "binary_cross_entropy", when=old("bce_took"), fix=old("bce"), after_failure=True)
    wrap_operator(
        changes, functional, "kl_div", when=old("has_integer_target"), fix=old("with_float_target"), after_failure=True
    )
    for name, operands in OPERANDS.items():
        when, fix = partial(old("ranks_differ"), operands), partial(old("with_equal_ranks"), operands)
        wrap_operator(changes, functional, name, when=when, fix=fix, after_failure=True)


def reproduce() -> None:
    import torch

    scores, labels = torch.tensor([[0.2], [0.7], [0.4]]), torch.tensor([0.0, 1.0, 1.0])
    for target, loss in (labels, 0.4987), (labels.long()[:, None], 0.4987), (1.2 * labels[:, None], 0.4692):
        assert abs(torch.nn.BCELoss()(scores, target).item() - loss) < 1e-4
    assert abs(torch.nn.MarginRankingLoss()(scores, 2 * scores, labels).item() - 0.2889) < 1e-4
    assert abs(torch.nn.KLDivLoss(reduction="sum")(scores.log(), labels.long()[:, None]).item() - 1.273) < 1e-3


PATCH = Patch(
    "torch.loss_targets",
    fault="Binary cross entropy refuses a target of another shape, such as (N,) for (N, 1); the integer labels that "
    "`torch.full` now makes; and smoothed labels above 1. `kl_div` refuses a one-hot target of integers. The ranking "
    "and triplet losses no longer broadcast.",
    fix="Pairs the elements in order and reads the target as floats, or broadcasts, as before. Labels above 1 are "
    "mended on the CPU only, since on a GPU the refusal ends the process.",
    remedy="Write `target.float().view_as(input)`, and keep labels within 0 and 1.",
    link="https://docs.pytorch.org/docs/stable/generated/torch.nn.BCELoss.html",
    symptoms=[
        r"Using a target size .* that is different to the input size .* is deprecated",
        r"(?s)(binary_cross_entropy|BCELoss).*Found dtype \w+ but expected",
        r"all elements of target should be between 0 and 1",
        r"kl_div: Integral inputs not supported",
        r"margin_ranking_loss : All input tensors should have same dimension",
        r"anchor, positive, and negative tensors are expected to have the same number of dimensions",
    ],
    releases=">=1.7",
    apply=apply,
    reproducer=reproduce,
)
