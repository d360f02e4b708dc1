from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch, Unavailable


def apply(changes: Changes, torch: Any) -> None:
    changes.wrap(
        torch.autocast,
        "__init__",
        when=lambda self, *args, **kwargs: len(args) == 2 and type(args[1]) is bool and "enabled" not in kwargs,
        fix=lambda stock, self, device_type, enabled, **kwargs: stock(self, device_type, enabled=enabled, **kwargs),
        raises=TypeError,
    )


def has_fault(torch: Any) -> bool:
    import inspect

    return list(inspect.signature(torch.autocast).parameters)[1] != "enabled"


def reproduce() -> None:
    import torch

    if not hasattr(torch, "autocast"):
        raise Unavailable("torch.autocast came with torch 1.10")
    for enabled, dtype in (True, torch.bfloat16), (False, torch.float32):
        with torch.autocast("cpu", enabled):
            assert torch.mm(torch.ones(2, 2), torch.ones(2, 2)).dtype == dtype


PATCH = Patch(
    "torch.autocast_positional",
    fault="On torch 1.10 the second argument of `torch.autocast` was `enabled`. It is `dtype` now.",
    fix="Takes a bool in that place as `enabled`.",
    remedy="Write `torch.autocast(device, enabled=flag)`.",
    link="https://docs.pytorch.org/docs/stable/amp.html#torch.autocast",
    symptoms=[
        r"set_autocast_\w*dtype\(\): argument 'dtype'.* must be torch\.dtype, not bool",
        r"dtype must be a torch\.dtype \(got bool\)",
    ],
    releases=">=1.11",
    probe=has_fault,
    apply=apply,
    reproducer=reproduce,
)
