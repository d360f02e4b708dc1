from __future__ import annotations

import math
from typing import Any

from compatshim import Changes, Patch
from compatshim.kit.operators import wrap_operator
from compatshim.kit.probes import still_raises

OPERATORS = ["clamp_", "clamp_max_", "clamp_min_", "clip_"]


def is_float(bound: Any) -> bool:
    import torch

    is_number = isinstance(bound, float) or (torch.is_tensor(bound) and not bound.dim() and bound.is_floating_point())
    return is_number and math.isfinite(bound)


def has_whole_float_bounds(input: Any, *bounds: Any, **named_bounds: Any) -> bool:
    floats = [float(bound) for bound in [*bounds, *named_bounds.values()] if is_float(bound)]
    return not input.is_floating_point() and bool(floats) and all(bound.is_integer() for bound in floats)


def with_integer_bounds(stock: Any, input: Any, *bounds: Any, **named_bounds: Any) -> Any:
    def whole(bound: Any) -> Any:
        return int(bound) if is_float(bound) else bound

    return stock(input, *map(whole, bounds), **{name: whole(bound) for name, bound in named_bounds.items()})


def apply(changes: Changes, torch: Any) -> None:
    for owner in torch, torch.Tensor:
        for name in OPERATORS:
            wrap_operator(
                changes, owner, name, when=has_whole_float_bounds, fix=with_integer_bounds, after_failure=True
            )


def reproduce() -> None:
    import torch

    cells = torch.tensor([-2, 3, 9])
    assert cells.clamp_(-1.0, torch.tensor(7.0)) is cells and cells.tolist() == [-1, 3, 7]


PATCH = Patch(
    "torch.integer_clamp",
    fault="Since torch 1.12 an integer tensor's `clamp_` refuses a float bound, as detectors use for grid indices.",
    fix="Takes a bound that is a whole number. Under an era, a fraction is cut off as before.",
    remedy="Pass `int(bound)`.",
    link="https://docs.pytorch.org/docs/stable/generated/torch.Tensor.clamp_.html",
    symptoms=[
        r"(?s)cl(amp|ip)\w*_\(.*result type (Float|Double) can't be cast",
        r"cast to the desired output type long int",
    ],
    releases=">=1.12",
    probe=lambda torch: still_raises(lambda: torch.zeros(1, dtype=torch.int64, device="cpu").clamp_(0.5)),
    apply=apply,
    reproducer=reproduce,
)
