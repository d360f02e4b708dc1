from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch
from compatshim.kit.operators import wrap_operator


def apply(changes: Changes, torch: Any) -> None:
    wrap_operator(
        changes,
        torch,
        "frobenius_norm",
        when=lambda *args, **kwargs: len(args) == 1 and not kwargs,
        fix=lambda _, input: torch.linalg.vector_norm(input),
        after_failure=True,
    )


def reproduce() -> None:
    import torch

    assert torch.frobenius_norm(torch.tensor([[3.0], [4.0]])).item() == 5


PATCH = Patch(
    "torch.dropped_defaults",
    fault="`frobenius_norm` now demands `dim`.",
    fix="Takes all dimensions, as before.",
    remedy="Use `torch.linalg.vector_norm`.",
    link="https://docs.pytorch.org/docs/stable/generated/torch.linalg.vector_norm.html",
    symptoms=[r"frobenius_norm\(\) missing 1 required positional argument"],
    releases=">=2.0",
    apply=apply,
    reproducer=reproduce,
)
