from __future__ import annotations

import sys
from typing import Any

from compatshim import Changes, Patch
from compatshim.kit.operators import wrap_operator
from compatshim.kit.probes import still_raises

#: Uses of the result in which uint8 cannot wrap around.
HARMLESS_USES = frozenset(
    "[] masked_fill() masked_fill_() masked_scatter() masked_scatter_() masked_select() "
    ".all .any .bool .double .float .half .int .long .nonzero .sum .tolist .type_as".split()
)
#: Their last release is older than bool masks, so what they compute with one is no present-day mistake.
FINISHED_LIBRARIES = ("torchgeometry",)


def is_one_minus_mask(self: Any, other: Any) -> bool:
    return self.dtype is sys.modules["torch"].bool and type(other) in (int, float) and other == 1


def invert(stock: Any, self: Any, other: float) -> Any:
    return (~self).byte()


def invert_if_harmless(stock: Any, self: Any, other: float) -> Any:
    from compatshim.kit import caller

    if caller.use_of_result("torch") in HARMLESS_USES or caller.module().partition(".")[0] in FINISHED_LIBRARIES:
        return invert(stock, self, other)
    return stock(self, other)


def apply(changes: Changes, torch: Any) -> None:
    wrap_operator(changes, torch.Tensor, "__rsub__", when=is_one_minus_mask, fix=invert_if_harmless)


def reproduce() -> None:
    import torch

    x = torch.tensor([-1.0, 2.0, -3.0])
    # As text, because the patch looks at the calling line, and passes over compatshim's own files.
    filled, product = eval("x.masked_fill(1 - (x > 0), 0), (1 - (x > 0)).float() * x", {"x": x})
    assert (filled.tolist(), product.tolist()) == ([0, 2, 0], [-1, 0, -3])


PATCH = Patch(
    "torch.one_minus_mask",
    fault="Comparisons gave uint8 before torch 1.2, and `1 - mask` inverted them. For a bool mask it raises.",
    fix="`1 - mask` is the inverted mask as uint8, as it was, where it is at once used as a mask, summed or "
    "converted. Arithmetic on it would wrap around, and needs an era, except inside torchgeometry.",
    remedy="Write `~mask`.",
    link="https://github.com/pytorch/pytorch/releases/tag/v1.2.0",
    symptoms=[r"Subtraction, the `-` operator, with a bool tensor is not supported"],
    releases=">=1.2",
    probe=lambda torch: still_raises(lambda: 1 - torch.empty(0, dtype=torch.bool, device="cpu")),
    apply=apply,
    reproducer=reproduce,
)
