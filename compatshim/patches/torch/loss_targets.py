from __future__ import annotations

from functools import partial
from typing import Any

from compatshim import Changes, Patch
from compatshim.kit import at_first_use
from compatshim.kit.operators import wrap_operator

OPERANDS = {"margin_ranking_loss": "input1 input2 target", "triplet_margin_loss": "anchor positive negative"}
old = at_first_use(f"{__package__}._old_losses")


def mend_losses(changes: Changes, torch: Any, bce: Any, kl_div: Any, ranking: Any) -> None:
    """Takes the `when` of each."""
    functional = torch.nn.functional
    wrap_operator(changes, functional, "binary_cross_entropy", when=bce, fix=old("bce"), after_failure=True)
    wrap_operator(changes, functional, "kl_div", when=kl_div, fix=old("with_float_target"), after_failure=True)
    for name, operands in OPERANDS.items():
        when, fix = partial(ranking, operands), partial(old("with_equal_ranks"), operands)
        wrap_operator(changes, functional, name, when=when, fix=fix, after_failure=True)


def apply(changes: Changes, torch: Any) -> None:
    mend_losses(changes, torch, old("bce_is_plain"), old("kl_div_is_plain"), old("ranking_is_plain"))


def reproduce() -> None:
    import torch

    scores, labels = torch.tensor([[0.2], [0.7], [0.4]]), torch.tensor([0.0, 1.0, 1.0])
    for target in labels, labels.long()[:, None]:
        assert abs(torch.nn.BCELoss()(scores, target).item() - 0.4987) < 1e-4
    assert abs(torch.nn.MarginRankingLoss()(scores.t(), 2 * scores.t(), labels).item() - 0.3667) < 1e-4
    assert abs(torch.nn.KLDivLoss(reduction="sum")(scores.log(), labels.long()[:, None]).item() - 1.273) < 1e-3


PATCH = Patch(
    "torch.loss_targets",
    fault="Binary cross entropy refuses a target of another shape, such as (N,) for (N, 1), and the integer labels "
    "that `torch.full` now makes. `kl_div` refuses a one-hot target of integers. The ranking and triplet losses no "
    "longer broadcast.",
    fix="Pairs the elements in order and reads the target as floats, or broadcasts, as before. What is more often a "
    "mistake needs an era: labels outside 0 to 1, a transposed target, and broadcasting that pairs all with all.",
    remedy="Write `target.float().view_as(input)`.",
    link="https://docs.pytorch.org/docs/stable/generated/torch.nn.BCELoss.html",
    symptoms=[
        r"Using a target size .* that is different to the input size .* is deprecated",
        r"(?s)(binary_cross_entropy|BCELoss).*Found dtype \w+ but expected",
        r"kl_div: Integral inputs not supported",
        r"margin_ranking_loss : All input tensors should have same dimension",
        r"anchor, positive, and negative tensors are expected to have the same number of dimensions",
    ],
    releases=">=1.7",
    apply=apply,
    reproducer=reproduce,
)
