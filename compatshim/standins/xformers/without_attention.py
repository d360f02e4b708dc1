from __future__ import annotations

import sys
from typing import Any

from compatshim import Changes, Unavailable
from compatshim.era.under_an_era import EraPatch
from compatshim.kit import MISSING

from . import missing


def apply(changes: Changes, operators: Any) -> None:
    from compatshim.engine import caller
    from compatshim.era.old_code import is_old_frame

    def for_old_code(value: Any) -> Any:
        return lambda: value if is_old_frame(next(caller.frames())) else MISSING

    __import__("xformers.ops.fmha")
    for module in operators, sys.modules["xformers.ops.fmha"]:
        for name, value in missing.attention().items():
            changes.supply_lazily(module, name, for_old_code(value))
    # The real module of this name only imports the package that is absent.
    masks = type(sys)("xformers.ops.fmha.attn_bias")
    vars(masks).update(missing.MODULES[masks.__name__]())
    sys.modules[masks.__name__] = masks
    changes.on_undo(lambda: sys.modules.pop(masks.__name__, None))
    changes.supply_lazily(sys.modules["xformers.ops.fmha"], "attn_bias", for_old_code(masks))


def reproduce() -> None:
    from importlib.util import find_spec

    if find_spec("xformers") is None:
        raise Unavailable("xformers is not installed")
    missing.reproduce()


PATCH = EraPatch(
    "xformers.without_attention",
    fault="xformers has moved its attention to the package mslk, and imports without it where that does not load.",
    fix="Gives old code the stand-in's `memory_efficient_attention` and masks in the installed xformers.",
    remedy="Use `torch.nn.functional.scaled_dot_product_attention`.",
    link="https://github.com/facebookresearch/xformers/blob/main/CHANGELOG.md",
    symptoms=[r"'xformers\.ops' has no attribute 'memory_efficient_attention'|'memory_efficient_attention' from 'xfo"],
    target="xformers.ops",
    probe=lambda operators: "memory_efficient_attention" not in vars(operators),
    apply=apply,
    reproducer=reproduce,
)
