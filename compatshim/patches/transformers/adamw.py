from __future__ import annotations

from compatshim import Changes, Patch
from compatshim.kit import beside, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def apply(changes: Changes, first: Any) -> None:
    """`processing_utils` runs the package's `__init__` again, which makes a second module of that name."""

    def hand_over(_: Any) -> None:
        second = resolve("transformers")
        if second is not first and "__getattr__" in vars(first):
            changes.replace(second, "__getattr__", vars(first)["__getattr__"])

    changes.after_import("transformers.processing_utils", hand_over)


def reproduce() -> None:
    resolve("transformers.processing_utils")
    weight = resolve("torch").ones(1, requires_grad=True)
    optimizer = resolve("transformers").AdamW([weight], lr=0.5, eps=0.0)
    weight.sum().backward()
    optimizer.step()
    assert abs(weight.item() - 0.5) < 1e-6


PATCH = Patch(
    "transformers.adamw",
    fault="transformers 4.50 removed its `AdamW`. torch's has other defaults, and other arithmetic.",
    fix="Rebuilds it as it was.",
    remedy="Use `torch.optim.AdamW(..., eps=1e-6, weight_decay=0.0)`, which is close but not equal.",
    link="https://github.com/huggingface/transformers/releases/tag/v4.50.0",
    symptoms=[r"module transformers has no attribute AdamW"],
    releases=">=4.50",
    apply=apply,
    rows=beside(__file__),
    reproducer=reproduce,
)
