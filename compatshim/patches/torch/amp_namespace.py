from __future__ import annotations

import sys
from typing import Any

from compatshim import Changes, Patch, Unavailable

from .._tables import At, missing_name_errors, resolve, supply_names

SCALER = {"GradScaler": At(f"{__package__}._grad_scaler:GradScaler")}
AUTOCAST_MODE = {
    "autocast": At("torch:autocast"),
    "custom_bwd": At(f"{__package__}._custom_autocast:custom_bwd"),
    "custom_fwd": At(f"{__package__}._custom_autocast:custom_fwd"),
    "is_autocast_available": At(f"{__package__}._autocast_state:is_autocast_available"),
}
SCALER_HELPERS = {
    name: At(f"torch.cuda.amp.grad_scaler:{name}")
    for name in ("OptState", "_MultiDeviceReplicator", "_refresh_per_optimizer_state")
}
MODULES = {
    "torch.amp": {**AUTOCAST_MODE, **SCALER},
    "torch.amp.autocast_mode": AUTOCAST_MODE,
    "torch.amp.grad_scaler": {**SCALER, **SCALER_HELPERS},
}


def apply(changes: Changes, torch: Any) -> None:
    def supply_module(name: str) -> None:
        contents = MODULES[name].items()
        changes.supply_module(name, lambda: {key: resolve(at) for key, at in contents}, package=name == "torch.amp")

    def complete(amp: Any) -> None:
        for name in MODULES.keys() - sys.modules.keys():
            supply_module(name)

    if "torch.amp" not in sys.modules:
        supply_module("torch.amp")
    changes.after_import("torch.amp", complete)
    supply_names(changes, {**MODULES, "torch": SCALER})


def reproduce() -> None:
    import torch

    if not hasattr(torch, "autocast"):
        raise Unavailable("torch.autocast came with torch 1.10")

    class Cube(torch.autograd.Function):
        @staticmethod
        @torch.amp.custom_fwd(device_type="cpu", cast_inputs=torch.float32)
        def forward(ctx: Any, x: Any) -> Any:
            ctx.save_for_backward(x)
            return x**3

        @staticmethod
        @torch.amp.custom_bwd(device_type="cpu")
        def backward(ctx: Any, grad: Any) -> Any:
            return 3 * ctx.saved_tensors[0] ** 2 * grad

    weight = torch.tensor([[2.0]], requires_grad=True)
    optimizer, scaler = torch.optim.SGD([weight], lr=0.125), torch.amp.GradScaler("cpu", init_scale=8.0)
    with torch.amp.autocast("cpu", dtype=torch.bfloat16):
        loss = Cube.apply(torch.mm(weight, torch.ones(1, 1)))
    assert loss.dtype == torch.float32
    scaler.scale(loss.sum()).backward()
    scaler.step(optimizer)
    scaler.update()
    assert weight.item() == 0.5 and scaler.get_scale() == 8.0


PATCH = Patch(
    "torch.amp_namespace",
    fault="New mixed-precision code uses `torch.amp`: `autocast` (torch 1.12), `GradScaler` with a device (2.3), and "
    "`custom_fwd`, `custom_bwd` and `is_autocast_available` (2.4).",
    fix="Supplies what this release lacks, for the CPU too. Not before torch 1.10, whose autocast cannot take a "
    "device or a dtype.",
    remedy="Use `torch.autocast` and `torch.cuda.amp`.",
    link="https://docs.pytorch.org/docs/stable/amp.html",
    symptoms=[r"No module named 'torch\.amp", *missing_name_errors({**MODULES, "torch": ["amp", *SCALER]})],
    releases=">=1.10,<2.4",
    apply=apply,
    reproducer=reproduce,
)
