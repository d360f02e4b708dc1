from __future__ import annotations

from typing import Any

from compatshim import Patch, Unavailable
from compatshim.kit import beside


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
    for arguments, dtype in [
        ((torch.bfloat16,), torch.bfloat16),
        ((None,), torch.bfloat16),
        ((None, False), loss.dtype),
    ]:
        with torch.amp.autocast("cpu", *arguments):
            assert torch.mm(weight, weight).dtype == dtype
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
    releases=">=1.10,<2.4",
    rows=beside(__file__),
    reproducer=reproduce,
)
