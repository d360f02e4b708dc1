from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch
from compatshim.kit.operators import wrap_operator
from compatshim.kit.probes import still_raises


def apply(changes: Changes, torch: Any) -> None:
    def is_one_minus_mask(self: Any, other: Any) -> bool:
        return self.dtype is torch.bool and type(other) in (int, float) and other == 1

    def invert(_: Any, self: Any, other: float) -> Any:
        return (~self).to(torch.uint8)  # As it was: sums of such masks are counts.

    wrap_operator(changes, torch.Tensor, "__rsub__", when=is_one_minus_mask, fix=invert)


def reproduce() -> None:
    import torch

    x = torch.tensor([-1.0, 2.0, -3.0])
    assert ((1 - (x > 0)) + (1 - (x > -2))).tolist() == [1, 0, 2]
    assert ((1 - (x > 0)) * x).tolist() == [-1.0, 0.0, -3.0]


PATCH = Patch(
    "torch.one_minus_mask",
    fault="Comparisons gave uint8 before torch 1.2, and `1 - mask` inverted them. For a bool mask it raises.",
    fix="`1 - mask` is the inverted mask as uint8, as it was. Any other subtraction of a mask still raises.",
    remedy="Write `~mask`.",
    link="https://github.com/pytorch/pytorch/releases/tag/v1.2.0",
    symptoms=[r"Subtraction, the `-` operator, with a bool tensor is not supported"],
    releases=">=1.2",
    probe=lambda torch: still_raises(lambda: 1 - torch.empty(0, dtype=torch.bool, device="cpu")),
    apply=apply,
    reproducer=reproduce,
)
