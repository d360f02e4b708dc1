from __future__ import annotations

import functools
from typing import Any

from compatshim import Changes, Patch
from compatshim.kit import at_first_use

#: What each class hands a hint to.
PARTS = {
    "Transformer": ["encoder", "decoder"],
    "TransformerEncoderLayer": ["_sa_block", "self_attn"],
    "TransformerDecoderLayer": ["_sa_block", "_mha_block", "self_attn", "multihead_attn"],
}
STACKS = {"TransformerEncoder": "encoder", "TransformerDecoder": "decoder"}


@functools.lru_cache(maxsize=256)
def refuses_hints(function: Any) -> bool:
    import inspect

    if not inspect.isfunction(function):
        return False
    parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
    return not any(it.name.endswith("is_causal") or it.kind is it.VAR_KEYWORD for it in parameters)


def is_old(part: Any) -> bool:
    """A module or a bound method."""
    method = getattr(part, "forward", part)
    return refuses_hints(getattr(method, "__func__", None))


def asks_for_causal(options: dict[str, Any]) -> bool:
    return any(value for name, value in options.items() if name.endswith("is_causal"))


def has_a_hint_without_its_mask(args: tuple[Any, ...], options: dict[str, Any]) -> bool:
    """Dropping that hint would let each position see the future."""
    masks = [options.get(name) for name in ("src_mask", "tgt_mask", "memory_mask")]
    inputs = 2 if options.keys() & {"tgt_is_causal", "memory_is_causal"} else 1
    return asks_for_causal(options) and all(mask is None for mask in [*masks, *args[inputs:]])


def mend_stack(changes: Changes, stack: type, fix: Any) -> None:
    def has_old_layers(self: Any, /, *args: Any, **kwargs: Any) -> bool:
        return any(map(is_old, self.layers)) and not asks_for_causal(kwargs)

    changes.wrap(stack, "forward", when=has_old_layers, fix=fix, raises=TypeError)


def mend_parts(changes: Changes, owner: type, names: list[str], with_old_parts: Any) -> None:
    def old_parts(self: Any, /, *args: Any, **kwargs: Any) -> list[str]:
        return [name for name in names if is_old(getattr(self, name, None))]

    def takes(self: Any, /, *args: Any, **kwargs: Any) -> bool:
        return bool(old_parts(self)) and not has_a_hint_without_its_mask(args, kwargs)

    def fix(stock: Any, self: Any, /, *args: Any, **kwargs: Any) -> Any:
        return with_old_parts(old_parts(self), stock, self, *args, **kwargs)

    changes.wrap(owner, "forward", when=takes, fix=fix, raises=TypeError)


def apply(changes: Changes, torch: Any) -> None:
    old = at_first_use(f"{__package__}._causal_hints")
    for name, forward in STACKS.items():
        mend_stack(changes, getattr(torch.nn, name), old(forward))
    for name, parts in PARTS.items():
        mend_parts(changes, getattr(torch.nn, name), parts, old("with_old_parts"))


def reproduce() -> None:
    import torch

    class Shift(torch.nn.Module):
        def forward(self, src: Any, src_mask: Any = None, src_key_padding_mask: Any = None) -> Any:
            return src + 1

    class NoAttention(torch.nn.TransformerEncoderLayer):
        def _sa_block(self, x: Any, attn_mask: Any, key_padding_mask: Any) -> Any:
            return x

    x = torch.zeros(3, 1, 4)
    assert torch.nn.TransformerEncoder(Shift(), 2)(x).eq(2).all() and NoAttention(4, 2)(x).shape == x.shape


PATCH = Patch(
    "torch.causal_hints",
    fault="Since torch 2.0 the transformer classes hand `is_causal` to their layers, blocks and attention modules, "
    "and those of older code do not take it.",
    fix="Leaves the hint out for each part whose signature lacks it. A stack of such layers is run as on torch 1.x.",
    remedy="Add `**kwargs` to the part's signature.",
    link="https://docs.pytorch.org/docs/stable/generated/torch.nn.TransformerEncoder.html",
    symptoms=[
        r"got an unexpected keyword argument '\w*is_causal'",
        r"_(sa|mha)_block\(\) takes \d positional arguments but",
        r"(?s)transformer\.py.*object has no attribute 'self_attn'",
    ],
    releases=">=2.0",
    apply=apply,
    reproducer=reproduce,
)
