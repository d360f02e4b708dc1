from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch
from compatshim.kit.operators import wrap_operator


def apply(changes: Changes, torch: Any) -> None:
    wrap_operator(
        changes,
        torch.Tensor,
        "retain_grad",
        when=lambda tensor: not tensor.requires_grad,
        fix=lambda stock, tensor: None,
        after_failure=True,
    )


def reproduce() -> None:
    import torch

    with torch.no_grad():
        features = 2 * torch.ones(1, requires_grad=True)
    features.retain_grad()
    assert features.grad is None


PATCH = Patch(
    "torch.retain_grad",
    fault="`retain_grad()` raises on a tensor that needs no gradient, so a model that calls it fails in evaluation.",
    fix="Does nothing there, as torch 1.4 did.",
    remedy="Call it only `if x.requires_grad`.",
    link="https://docs.pytorch.org/docs/stable/generated/torch.Tensor.retain_grad.html",
    symptoms=[r"can't retain_grad on Tensor that has requires_grad=False"],
    releases=">=1.8",
    apply=apply,
    reproducer=reproduce,
)
