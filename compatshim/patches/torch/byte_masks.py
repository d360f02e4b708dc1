from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch
from compatshim.kit.operators import wrap_operator
from compatshim.kit.probes import still_raises

OPERATORS = ["masked_fill", "masked_scatter", "masked_select"]
IN_PLACE = ["masked_fill_", "masked_scatter_"]


def with_bool_mask(stock: Any, input: Any, mask: Any, *args: Any, **kwargs: Any) -> Any:
    return stock(input, mask.bool(), *args, **kwargs)


def apply(changes: Changes, torch: Any) -> None:
    def has_byte_mask(input: Any, mask: Any, *args: Any, **kwargs: Any) -> bool:
        return mask.dtype is torch.uint8

    for owner, names in (torch, OPERATORS), (torch.Tensor, OPERATORS + IN_PLACE):
        for name in names:
            # masked_fill_ warns about expanded tensors.
            wrap_operator(changes, owner, name, when=has_byte_mask, fix=with_bool_mask, warns=name in IN_PLACE)


def has_fault(torch: Any) -> bool:
    return still_raises(lambda: (mask := torch.zeros(1, dtype=torch.uint8, device="cpu")).masked_fill(mask, 0))


def reproduce() -> None:
    import torch

    x, mask = torch.tensor([1.0, 2.0, 3.0]), torch.tensor([1, 0, 1], dtype=torch.uint8)
    assert x.masked_fill(mask, 0).tolist() == [0.0, 2.0, 0.0]
    assert torch.masked_select(x, mask).tolist() == [1.0, 3.0]
    assert x.masked_scatter_(mask, torch.tensor([7.0, 8.0])).tolist() == [7.0, 2.0, 8.0]


PATCH = Patch(
    "torch.byte_masks",
    fault="`masked_fill`, `masked_select` and `masked_scatter` no longer take the uint8 masks of older code.",
    fix="Reads a uint8 mask as a bool one.",
    remedy="Call `.bool()` on the mask.",
    link="https://docs.pytorch.org/docs/stable/generated/torch.Tensor.masked_fill_.html",
    symptoms=[r"masked_\w+ only supports boolean masks.*(unsigned char|Byte)", r"masked_select: expected BoolTensor"],
    releases=">=2.1",
    probe=has_fault,
    apply=apply,
    reproducer=reproduce,
)
