"""Normal noise with a negative deviation, which torch now takes for a mistake."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim import Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.old_code import caller_is_old
from compatshim.era.rules import OnCall

from ._tensors import is_eager

torch = deferred("torch", globals())


def is_negative(deviation: Any) -> bool:
    if isinstance(deviation, torch.Tensor):
        return is_eager() and deviation.device.type == "cpu" and bool((deviation < 0).any())
    return bool(deviation < 0)


def scaled_noise(mean: Any, std: Any) -> Any:
    with torch.no_grad():
        centre = mean + torch.zeros_like(std) if isinstance(std, torch.Tensor) else mean
        dtype = mean.dtype if isinstance(mean, torch.Tensor) else std.dtype
        return torch.randn(centre.shape, dtype=dtype, device=centre.device).mul_(std).add_(mean)


def any_deviation(stock: Any, mean: Any, std: Any) -> Any:
    has_a_tensor = isinstance(mean, torch.Tensor) or isinstance(std, torch.Tensor)
    return partial(scaled_noise, mean, std) if has_a_tensor and is_negative(std) else None


def any_scale(changes: Changes, torch: Any) -> None:
    def sample(stock: Any, normal: Any, sample_shape: Any = ()) -> Any:
        shape = normal._extended_shape(torch.Size(sample_shape))
        return scaled_noise(normal.loc.expand(shape), normal.scale.expand(shape))

    changes.wrap(
        torch.distributions.Normal,
        "sample",
        when=lambda normal, *a, **k: is_negative(normal.scale) and caller_is_old(),
        fix=sample,
        after_failure=True,
    )


PATCHES = [
    Behaviour(
        "torch.era.negative_deviations",
        changed="1.9",
        then="On the CPU, `normal` and `Normal.sample` take a negative deviation, as a linear layer may give.",
        now="`normal` refuses a negative deviation.",
        example="torch.manual_seed(0)\nround(torch.normal(torch.zeros(1), -torch.ones(1)).item(), 3)",
        old_value="-1.541",
        remedy="Take its `abs()`, or learn its logarithm.",
        rules=[OnCall("torch", "normal", any_deviation)],
        apply=any_scale,
        symptoms=[r"normal expects (all elements of )?std >= 0\.0"],
    ),
]
