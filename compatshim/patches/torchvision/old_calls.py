from __future__ import annotations

from compatshim import Patch
from compatshim.kit import resolve

from .._old_calls import OldCall, declare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def saves_as_in_0_4(tensor: Any, *args: Any, **options: Any) -> bool:
    return "filename" in options or (len(args) > 1 and type(args[1]) is int)


def reproduce() -> None:
    import io

    file = io.BytesIO()
    file.name = "grid.png"
    resolve("torchvision.utils").save_image(resolve("torch").zeros(4, 1, 2, 2), file, 1, 0)
    assert resolve("PIL.Image").open(file).size == (2, 8)


OLD_CALLS = [
    OldCall(
        "torchvision.utils:save_image",
        "0.9",
        "save_image",
        when=saves_as_in_0_4,
        symptom=r"save_image\(\) (missing 1 required positional argument: 'fp'|takes from 2 to 3 positional)"
        r"|(?s:in save_image\n.*'int' object has no attribute 'upper')",
    ),
    OldCall(
        "torchvision.models.resnet:_resnet",
        "0.13",
        "resnet",
        when=lambda arch, *args, **options: isinstance(arch, str),
        symptom=r"\b_resnet\(\) (takes 4 positional arguments but 5|got multiple values for argument)",
    ),
]

PATCH = Patch(
    "torchvision.old_calls",
    fault="`save_image` lost `filename=` and the grid's options by position, and `_resnet` its first arguments.",
    fix="Translates those calls.",
    remedy="Pass `nrow=` and its like by keyword, and build `ResNet(block, layers)` yourself.",
    link="https://github.com/pytorch/vision/releases",
    releases=">=0.9",
    reproducer=reproduce,
    **declare(OLD_CALLS),
)
