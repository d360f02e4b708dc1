from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch
from compatshim.kit.probes import still_raises


def has_an_integer_beta(self: Any, params: Any, lr: Any = None, betas: Any = (), *args: Any, **kwargs: Any) -> bool:
    import numbers

    if not hasattr(betas, "__len__"):  # Reading an iterator would use it up.
        return False
    return all(isinstance(beta, numbers.Real) for beta in betas) and not all(isinstance(b, float) for b in betas)


def with_float_betas(stock: Any, /, *args: Any, **kwargs: Any) -> None:
    if "betas" in kwargs:
        kwargs["betas"] = tuple(map(float, kwargs["betas"]))
    else:
        args = (*args[:3], tuple(map(float, args[3])), *args[4:])
    stock(*args, **kwargs)


def apply(changes: Changes, torch: Any) -> None:
    changes.wrap(torch.optim.Adam, "__init__", when=has_an_integer_beta, fix=with_float_betas, raises=ValueError)


def has_fault(torch: Any) -> bool:
    return still_raises(lambda: torch.optim.Adam([torch.empty(0, device="cpu")], betas=(0, 0.99)))


def reproduce() -> None:
    import torch

    weight = torch.tensor([2.0], requires_grad=True)
    optimizer = torch.optim.Adam([weight], lr=0.5, betas=(0, 0.99))
    weight.sum().backward()
    optimizer.step()
    assert abs(weight.item() - 1.5) < 1e-6


PATCH = Patch(
    "torch.adam_betas",
    fault="Adam refuses `betas=(0, 0.99)`, the usual setting for GANs, because 0 is not a float.",
    fix="Turns such numbers into floats.",
    remedy="Write `betas=(0.0, 0.99)`.",
    link="https://docs.pytorch.org/docs/stable/generated/torch.optim.Adam.html",
    symptoms=[r"betas must be either both floats or both Tensors"],
    releases=">=2.6",
    probe=has_fault,
    apply=apply,
    reproducer=reproduce,
)
