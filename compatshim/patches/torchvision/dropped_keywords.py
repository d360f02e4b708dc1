from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch

from .._tables import accept_keywords, keyword_calls, same

RESAMPLE = {"resample": ("interpolation", int)}
FILLCOLOR = {"fillcolor": ("fill", same)}
KEYWORDS: dict[str, dict[str, Any]] = {
    "torchvision.transforms.transforms:RandomAffine": {**RESAMPLE, **FILLCOLOR},
    "torchvision.transforms.transforms:RandomRotation": RESAMPLE,
    "torchvision.transforms.functional:affine": {**RESAMPLE, **FILLCOLOR},
    "torchvision.transforms.functional:rotate": RESAMPLE,
    "torchvision.utils:make_grid": {"range": ("value_range", same)},
}


def apply(changes: Changes, torchvision: Any) -> None:
    accept_keywords(changes, KEYWORDS)


def reproduce() -> None:
    import torch
    import torchvision

    image = torch.tensor([[[1.0, 2.0], [3.0, 4.0]]])
    turn = torchvision.transforms.RandomRotation((180, 180), resample=0)
    assert turn(image).tolist() == [[[4.0, 3.0], [2.0, 1.0]]]
    assert torchvision.utils.make_grid(image, normalize=True, range=(0, 8))[0, 1, 1].item() == 0.5


PATCH = Patch(
    "torchvision.dropped_keywords",
    fault="The rotations and affine transforms lost `resample` and `fillcolor`, and `make_grid` and `save_image` "
    "lost `range`.",
    fix="Translates them to `interpolation`, `fill` and `value_range`.",
    remedy="Use those names.",
    link="https://github.com/pytorch/vision/releases/tag/v0.14.0",
    symptoms=[
        r"(__init__|affine|rotate)\(\) got an unexpected keyword argument '(resample|fillcolor)'",
        r"make_grid\(\) got an unexpected keyword argument 'range'",
    ],
    calls=keyword_calls({**KEYWORDS, "torchvision.utils:save_image": ["range"]}),
    releases=">=0.14",
    apply=apply,
    reproducer=reproduce,
)
