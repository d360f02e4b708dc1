from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch
from compatshim.kit import release
from compatshim.kit.operators import wrap_operator
from compatshim.kit.probes import still_raises
from compatshim.kit.widening import leaves, mapped

OPERATORS = ["masked_fill", "masked_scatter", "masked_select"]
IN_PLACE = ["masked_fill_", "masked_scatter_"]


def is_byte_mask(mask: Any) -> bool:
    """A tensor or a NumPy array."""
    return str(getattr(mask, "dtype", "")) in ("torch.uint8", "uint8") and getattr(mask, "ndim", 0) > 0


def as_bool(mask: Any) -> Any:
    return mask != 0 if is_byte_mask(mask) else mask


def mend_operators(changes: Changes, torch: Any) -> None:
    uint8 = torch.uint8

    def has_byte_mask(input: Any, mask: Any, value: Any = None, *, source: Any = None, out: Any = None) -> bool:
        return getattr(mask, "dtype", None) is uint8

    def with_bool_mask(stock: Any, input: Any, mask: Any, *args: Any, **kwargs: Any) -> Any:
        return stock(input, mask.bool(), *args, **kwargs)

    for owner, names in (torch, OPERATORS), (torch.Tensor, OPERATORS + IN_PLACE):
        for name in names:
            # masked_fill_ warns about expanded tensors.
            wrap_operator(changes, owner, name, when=has_byte_mask, fix=with_bool_mask, warns=name in IN_PLACE)


def mend_assignment(changes: Changes, torch: Any) -> None:
    """Most assignments through such a mask still work. Those of a single value fail before they write."""

    def has_byte_index(input: Any, indices: Any, *args: Any, **kwargs: Any) -> bool:
        return any(map(is_byte_mask, leaves(indices)))

    def with_bool_index(stock: Any, input: Any, indices: Any, *args: Any, **kwargs: Any) -> Any:
        return stock(input, mapped(as_bool, indices), *args, **kwargs)

    for owner, names in (
        (torch, ["index_put", "index_put_"]),
        (torch.Tensor, ["index_put", "index_put_", "__setitem__"]),
    ):
        for name in names:
            wrap_operator(
                changes, owner, name, when=has_byte_index, fix=with_bool_index, warns=True, after_failure=True
            )


def mend_attention(changes: Changes, torch: Any) -> None:
    def has_byte_mask(mask: Any, *args: Any, **kwargs: Any) -> bool:
        return is_byte_mask(mask)

    def with_bool_mask(stock: Any, mask: Any, *args: Any, **kwargs: Any) -> Any:
        return stock(mask.bool(), *args, **kwargs)

    # Every attention mask passes through the first. The second came with torch 2.1.
    for module, name in (
        (torch.nn.functional, "_canonical_mask"),
        (torch.nn.modules.transformer, "_detect_is_causal_mask"),
    ):
        if name in vars(module):
            changes.wrap(module, name, when=has_byte_mask, fix=with_bool_mask, after_failure=True)


def mend_padding_masks(changes: Changes, nn: Any) -> None:
    """In torch 1.13 each of these starts with a check of its own."""

    def has_byte_mask(*args: Any, **kwargs: Any) -> bool:
        return any(map(is_byte_mask, [*args, *kwargs.values()]))

    def with_bool_masks(stock: Any, *args: Any, **kwargs: Any) -> Any:
        return stock(*mapped(as_bool, args), **mapped(as_bool, kwargs))

    for layer in nn.MultiheadAttention, nn.TransformerEncoder, nn.TransformerEncoderLayer:
        changes.wrap(layer, "forward", when=has_byte_mask, fix=with_bool_masks, after_failure=True)
    changes.wrap(
        nn.functional, "multi_head_attention_forward", when=has_byte_mask, fix=with_bool_masks, after_failure=True
    )


def apply(changes: Changes, torch: Any) -> None:
    mend_attention(changes, torch)
    installed = release(torch.__version__) or ()
    if installed[:2] == (1, 13):
        mend_padding_masks(changes, torch.nn)
    if installed >= (2, 1):
        mend_operators(changes, torch)
        mend_assignment(changes, torch)


def has_fault(torch: Any) -> bool:
    return still_raises(lambda: (mask := torch.zeros(1, dtype=torch.uint8, device="cpu")).masked_fill(mask, 0))


def reproduce() -> None:
    import torch

    x, mask = torch.tensor([1.0, 2.0, 3.0]), torch.tensor([1, 0, 1], dtype=torch.uint8)
    assert x.masked_fill(mask, 0).tolist() == [0.0, 2.0, 0.0]
    assert torch.masked_select(x, mask).tolist() == [1.0, 3.0]
    assert x.masked_scatter_(mask, torch.tensor([7.0, 8.0])).tolist() == [7.0, 2.0, 8.0]
    x[mask] = 0
    assert x.tolist() == [0.0, 2.0, 0.0]
    tokens = torch.ones(3, 1, 2)
    assert torch.nn.MultiheadAttention(2, 1)(tokens, tokens, tokens, mask[None])[1][0, 0].tolist() == [0, 1, 0]


PATCH = Patch(
    "torch.byte_masks",
    fault="`masked_fill`, `masked_select`, `masked_scatter`, `x[mask] = 0` and the attention modules no longer take "
    "the uint8 masks of older code.",
    fix="Reads a uint8 mask as a bool one.",
    remedy="Call `.bool()` on the mask.",
    link="https://docs.pytorch.org/docs/stable/generated/torch.Tensor.masked_fill_.html",
    symptoms=[
        r"masked_\w+ only supports boolean masks.*(unsigned char|Byte)",
        r"masked_select: expected BoolTensor",
        r"only bool and floating types of \w+ are supported",
    ],
    releases=">=1.13",
    probe=has_fault,
    apply=apply,
    reproducer=reproduce,
)
