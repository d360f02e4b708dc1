"""Calls that old torch took without a check. In today's code they are mistakes, so only old code gets a result."""

from __future__ import annotations

from typing import Any

from compatshim import Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.wrapping import for_old_code
from compatshim.kit import release
from compatshim.kit.operators import wrap_operator

from ..loss_targets import mend_losses, old
from ..one_minus_mask import invert, is_one_minus_mask


def subtract_masks(changes: Changes, torch: Any) -> None:
    wrap_operator(changes, torch.Tensor, "__rsub__", when=for_old_code(is_one_minus_mask), fix=invert)


def take_any_target(changes: Changes, torch: Any) -> None:
    tests = "bce_took", "has_integer_target", "ranks_differ"
    mend_losses(changes, torch, *(for_old_code(old(test)) for test in tests))


def normalize_single_elements(changes: Changes, torch: Any) -> None:
    when, fix = for_old_code(old("instance_norm_took")), old("instance_norm")
    wrap_operator(changes, torch.nn.functional, "instance_norm", when=when, fix=fix, after_failure=True)


def take_100_steps(changes: Changes, torch: Any) -> None:
    def lacks_steps(*args: Any, **kwargs: Any) -> bool:
        return len(args) < 3 and kwargs.get("steps") is None

    def with_100_steps(stock: Any, /, *args: Any, **kwargs: Any) -> Any:
        return stock(*args, **{**kwargs, "steps": 100})

    for name in "linspace", "logspace":
        wrap_operator(changes, torch, name, when=for_old_code(lacks_steps), fix=with_100_steps, after_failure=True)


PATCHES = [
    Behaviour(
        "torch.era.one_minus_mask",
        changed="",
        then="`1 - mask` inverts a mask and gives uint8, which wraps around in arithmetic.",
        now="`1 - mask` refuses a bool mask.",
        example="mask = torch.tensor([True, False])\n((1 - mask) + (1 - mask)).tolist()",
        old_value="[0, 2]",
        remedy="Write `~mask`, or `1 - mask.float()` for arithmetic.",
        apply=subtract_masks,
        symptoms=[r"Subtraction, the `-` operator, with a bool tensor is not supported"],
        link="https://github.com/pytorch/pytorch/releases/tag/v1.2.0",
    ),
    Behaviour(
        "torch.era.unchecked_targets",
        changed="",
        then="Binary cross entropy takes labels outside 0 to 1 (on the CPU) and a target of any shape with as many "
        "elements. `kl_div` takes any integers, and the ranking losses broadcast (N, 1) against (N,).",
        now="The losses refuse labels outside 0 to 1, and targets whose shape or dtype does not fit.",
        example="round(F.binary_cross_entropy(torch.full((2, 3), 0.75), torch.full((3, 2), 1.2)).item(), 4)",
        old_value="0.068",
        remedy="Give the target the input's shape and dtype, and keep labels within 0 and 1.",
        apply=take_any_target,
        symptoms=[r"all elements of target should be between 0 and 1", r"Using a target size .* is deprecated"],
        link="https://docs.pytorch.org/docs/stable/generated/torch.nn.BCELoss.html",
    ),
    Behaviour(
        "torch.era.single_element_norm",
        changed="",
        then="Instance norm takes a single spatial element, as at the bottom of a U-Net, and gives its bias.",
        now="Instance norm refuses a single spatial element.",
        example="bool(nn.InstanceNorm2d(2)(torch.ones(1, 2, 1, 1)).abs().max() < 1e-3)",
        old_value="True",
        remedy="Leave the norm out of the innermost block.",
        apply=normalize_single_elements,
        symptoms=[r"Expected more than 1 spatial element", r"(?s)in instance_norm\n.*Expected more than 1 value"],
        link="https://docs.pytorch.org/docs/stable/generated/torch.nn.InstanceNorm2d.html",
    ),
    Behaviour(
        "torch.era.default_steps",
        changed="",
        then="`linspace` and `logspace` take 100 steps unless they are told otherwise.",
        now="`linspace` and `logspace` demand `steps`.",
        example="len(torch.linspace(0, 1))",
        old_value="100",
        remedy="Pass `steps=100`.",
        apply=take_100_steps,
        probe=lambda torch: (release(torch.__version__) or ()) >= (1, 11),
        symptoms=[r"(lin|log)space\(\) (missing 1 required|received an invalid .* - got \(\w+, \w+\))"],
        link="https://docs.pytorch.org/docs/stable/generated/torch.linspace.html",
    ),
]
