"""Calls that torch carried out, and now refuses because they are more often a mistake."""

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


def nothing_to_retain(stock: Any, tensor: Any) -> Any:
    return None if tensor.requires_grad else partial(lambda: None)


def allow_one_pixel(changes: Changes, torch: Any) -> None:
    changes.wrap(
        torch.nn.functional,
        "_verify_spatial_size",
        when=lambda size: all(side == 1 for side in size[2:]) and caller_is_old(),
        fix=lambda stock, size: None,
    )


def is_negative(deviation: Any) -> bool:
    if isinstance(deviation, torch.Tensor):
        return is_eager() and deviation.device.type == "cpu" and bool((deviation < 0).any())
    return bool(deviation < 0)


def scaled_noise(mean: Any, std: Any) -> Any:
    with torch.no_grad():
        centre = mean + torch.zeros_like(std) if isinstance(std, torch.Tensor) else mean
        return torch.randn(centre.shape, dtype=centre.dtype, device=centre.device) * std + mean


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
        "torch.era.retain_grad",
        changed="1.5",
        then="`retain_grad` does nothing for a tensor without a gradient, as under `no_grad`.",
        now="`retain_grad` refuses a tensor without a gradient.",
        example="torch.ones(1).retain_grad()",
        old_value="None",
        remedy="Ask `requires_grad` first.",
        rules=[OnCall("torch", "Tensor.retain_grad", nothing_to_retain)],
        symptoms=[r"can't retain_grad on Tensor that has requires_grad=False"],
    ),
    Behaviour(
        "torch.era.instance_norm_of_one_pixel",
        changed="1.9",
        then="An instance norm takes a picture of one pixel, as at the bottom of a U-Net, and gives its bias.",
        now="An instance norm refuses a picture of one pixel.",
        example="nn.InstanceNorm2d(1)(torch.zeros(2, 1, 1, 1)).flatten().tolist()",
        old_value="[0.0, 0.0]",
        remedy="Leave that norm out: it erases its input.",
        apply=allow_one_pixel,
        symptoms=[r"Expected more than 1 spatial element when training"],
    ),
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
