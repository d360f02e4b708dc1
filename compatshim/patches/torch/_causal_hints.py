"""The forward passes of torch's transformer, for parts that were written before it handed them `is_causal`.

A stack is run as torch 1.x ran it, which also leaves the masks as the caller gave them.
"""

from __future__ import annotations

import copy
from types import MethodType
from typing import Any, Callable

#: A layer's steps, and how many arguments each took.
BLOCKS = {"_sa_block": 3, "_mha_block": 4}
ATTENTIONS = "self_attn", "multihead_attn"


def encoder(_: Any, self: Any, src: Any, mask: Any = None, src_key_padding_mask: Any = None, **hints: Any) -> Any:
    for layer in self.layers:
        src = layer(src, src_mask=mask, src_key_padding_mask=src_key_padding_mask)
    return src if self.norm is None else self.norm(src)


def decoder(
    _: Any,
    self: Any,
    tgt: Any,
    memory: Any,
    tgt_mask: Any = None,
    memory_mask: Any = None,
    tgt_key_padding_mask: Any = None,
    memory_key_padding_mask: Any = None,
    **hints: Any,
) -> Any:
    masks = {"tgt_mask": tgt_mask, "memory_mask": memory_mask}
    masks.update(tgt_key_padding_mask=tgt_key_padding_mask, memory_key_padding_mask=memory_key_padding_mask)
    for layer in self.layers:
        tgt = layer(tgt, memory, **masks)
    return tgt if self.norm is None else self.norm(tgt)


class WithoutHints:
    """A module as its parent sees it, but called without the causal hints."""

    def __init__(self, module: Any) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return getattr(self._module, name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._module(*args, **{name: value for name, value in kwargs.items() if not name.endswith("is_causal")})


def with_old_parts(parts: list[str], stock: Any, self: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Runs the stock method on a shallow copy, in which those parts drop the hints. Other threads may use `self`."""
    view = copy.copy(self)
    for name in parts:
        part = getattr(view, name)
        vars(view)[name] = _first_arguments(part, BLOCKS[name]) if isinstance(part, MethodType) else WithoutHints(part)
    return stock(view, *args, **kwargs)


def _first_arguments(method: Callable[..., Any], count: int) -> Callable[..., Any]:
    return lambda *args, **hints: method(*args[:count])
