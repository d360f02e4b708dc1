from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch
from compatshim.kit.operators import wrap_operator


def apply(changes: Changes, torch: Any) -> None:
    from ._half_gaps import Operator
    from ._half_operators import FAMILIES

    # torch.nn.functional is Python on top of these owners, and re-exports a few of their builtins.
    owners = torch, torch.Tensor, torch._VF, torch._C._nn, torch.linalg
    for family, names in FAMILIES.items():
        for name in (name + suffix for name in names.split() for suffix in ("", "_")):
            for owner in owners:
                attribute = name[len("linalg_") :] if owner is torch.linalg and name.startswith("linalg_") else name
                # Through vars, as torch's own __getattr__ would warn or import.
                stock = vars(owner).get(attribute) if owner is torch else getattr(owner, attribute, None)
                if callable(stock) and (owner is not torch.linalg or attribute != name):
                    operator = Operator(torch, stock, name, random=family == "random")
                    when, fix, also_on = operator.stock_fails, operator.compute, [torch.nn.functional]
                    wrap_operator(changes, owner, attribute, when=when, fix=fix, also_on=also_on)


def reproduce() -> None:
    import torch

    nn = torch.nn
    model = nn.Sequential(nn.Conv3d(1, 2, 1), nn.GELU(), nn.AvgPool3d(2), nn.Flatten(), nn.Linear(2, 2))
    x = torch.arange(16.0).reshape(2, 1, 2, 2, 2) / 16
    want = model(x)
    out = model.half()(x.half())
    assert out.dtype == torch.float16 and torch.allclose(out.float(), want, atol=1e-2)


PATCH = Patch(
    "torch.half_on_cpu",
    fault="Many operators have no float16 or bfloat16 CPU kernel: on torch 1.12 even Linear and Conv2d, and on the "
    "newest some pooling and resizing.",
    fix="Where this release has no kernel for a call or for its backward pass, computes in float32 and rounds once.",
    remedy="Run the model in float32 on the CPU.",
    link="https://docs.pytorch.org/docs/stable/tensor_attributes.html#torch-dtype",
    symptoms=[r"not implemented for '(Half|BFloat16)'"],
    releases=">=1.8",
    opt_in=True,
    apply=apply,
    reproducer=reproduce,
)
