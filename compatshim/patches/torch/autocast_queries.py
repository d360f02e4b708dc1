from __future__ import annotations

from typing import Any

from compatshim import Call, Changes, Patch, Unavailable
from compatshim.kit import missing_name_errors
from compatshim.kit.operators import wrap_operator

from . import _autocast_state as state

SUPPLIED = ["get_autocast_dtype", "set_autocast_dtype"]


def apply(changes: Changes, torch: Any) -> None:
    def names_a_device(*args: Any, **kwargs: Any) -> bool:
        return isinstance(args[0] if args else kwargs.get("device_type"), str)

    def take_device(name: str) -> None:
        def fix(_: Any, /, *args: Any, **kwargs: Any) -> Any:
            return getattr(state, name)(*args, **kwargs)

        wrap_operator(changes, torch, name, when=names_a_device, fix=fix, raises=TypeError, overridable=False)

    take_device("is_autocast_enabled")
    take_device("set_autocast_enabled")
    for name in SUPPLIED:
        changes.supply(torch, name, getattr(state, name))


def reproduce() -> None:
    import torch

    if not hasattr(torch, "autocast"):
        raise Unavailable("torch.autocast came with torch 1.10")
    assert (torch.get_autocast_dtype("cuda"), torch.get_autocast_dtype("cpu")) == (torch.float16, torch.bfloat16)
    assert not torch.is_autocast_enabled("cpu")
    with torch.autocast("cpu"):
        assert torch.is_autocast_enabled("cpu") and not torch.is_autocast_enabled("cuda")


PATCH = Patch(
    "torch.autocast_queries",
    fault="Before torch 2.4, `is_autocast_enabled` and `set_autocast_enabled` take no device type, and there is no "
    "`get_autocast_dtype` or `set_autocast_dtype`.",
    fix="Supplies the per-device forms.",
    remedy="Use `is_autocast_cpu_enabled`, `get_autocast_gpu_dtype` and their siblings.",
    link="https://docs.pytorch.org/docs/stable/amp.html",
    symptoms=[r"is_autocast_enabled\(\) takes no (keyword )?arguments", missing_name_errors("torch", SUPPLIED)],
    calls=[Call("torch.is_autocast_enabled", positional=1), Call("torch.set_autocast_enabled", positional=2)],
    releases=">=1.10,<2.4",
    apply=apply,
    reproducer=reproduce,
)
