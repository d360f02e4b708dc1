from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch, Unavailable

from ._autocast_state import LATER_DEVICES, is_autocast_available


def apply(changes: Changes, torch: Any) -> None:
    def is_disabled_and_unknown(self: Any, device_type: str, *args: Any, **kwargs: Any) -> bool:
        enabled = args[1] if len(args) > 1 else kwargs.get("enabled", True)
        return device_type in LATER_DEVICES and not enabled and not is_autocast_available(device_type)

    def initialize(_: Any, self: Any, device_type: str, dtype: Any = None, *args: Any, **kwargs: Any) -> None:
        vars(self).update(device=device_type, fast_dtype=dtype, _enabled=False, _does_nothing=True)

    def does_nothing(self: Any, *exception: Any) -> bool:
        return "_does_nothing" in self.__dict__

    changes.wrap(torch.autocast, "__init__", when=is_disabled_and_unknown, fix=initialize, raises=RuntimeError)
    # Left to torch, the block would switch off CUDA's autocast.
    changes.wrap(torch.autocast, "__enter__", when=does_nothing, fix=lambda stock, self: None)
    changes.wrap(torch.autocast, "__exit__", when=does_nothing, fix=lambda stock, self, *exception: False)


def reproduce() -> None:
    import torch

    if not hasattr(torch, "autocast"):
        raise Unavailable("torch.autocast came with torch 1.10")
    with torch.autocast(device_type="mps", enabled=False):
        product = torch.ones(1, 2) @ torch.ones(2, 1)
    assert product.dtype == torch.float32 and product.item() == 2


PATCH = Patch(
    "torch.autocast_unknown_device",
    fault='`torch.autocast("mps", enabled=False)` raises on releases that have no autocast for that device.',
    fix="A disabled block does nothing, for every device type that later releases know. An enabled one still raises.",
    remedy="Skip the block on that device.",
    link="https://docs.pytorch.org/docs/stable/amp.html#torch.autocast",
    symptoms=[r"User specified (an unsupported autocast device_type|autocast device_type must be)"],
    releases=">=1.10,<2.5",
    apply=apply,
    reproducer=reproduce,
)
