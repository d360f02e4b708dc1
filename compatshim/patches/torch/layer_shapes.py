from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch
from compatshim.kit.operators import wrap_operator


def has_2d_operands(input: Any, weight: Any, *args: Any, **kwargs: Any) -> bool:
    return input.dim() == weight.dim() == 4


def apply(changes: Changes, torch: Any) -> None:
    functional = torch.nn.functional

    def conv2d(_: Any, /, *args: Any, **kwargs: Any) -> Any:
        return torch.conv2d(*args, **kwargs)

    wrap_operator(changes, torch, "conv1d", when=has_2d_operands, fix=conv2d, also_on=[functional], after_failure=True)


def reproduce() -> None:
    import torch

    image = torch.arange(9.0).reshape(1, 1, 3, 3)
    assert torch.nn.functional.conv1d(image, torch.ones(1, 1, 2, 2)).flatten().tolist() == [8, 12, 20, 24]


PATCH = Patch(
    "torch.layer_shapes",
    fault="A Conv1d with a two-dimensional kernel used to act as a Conv2d, and raises now.",
    fix="Computes it as before.",
    remedy="Use Conv2d.",
    link="https://docs.pytorch.org/docs/stable/generated/torch.nn.Conv1d.html",
    symptoms=[r"Expected 2D \(unbatched\) or 3D \(batched\) input to conv1d"],
    releases=">=1.11",
    apply=apply,
    reproducer=reproduce,
)
