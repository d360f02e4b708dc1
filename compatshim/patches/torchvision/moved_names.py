from __future__ import annotations

import functools
import sys
from importlib import import_module
from typing import Any

from compatshim import Changes, Patch

from .._tables import At, missing_name_errors, supply_names


def new_empty_tensor(x: Any, shape: list[int]) -> Any:
    return x.new_empty(shape)


def output_size(dim: int, input: Any, size: Any, scale_factor: Any) -> Any:
    if (size is None) == (scale_factor is None):
        raise ValueError("give either size or scale_factor")
    if size is not None:
        return size
    factors = scale_factor if isinstance(scale_factor, (list, tuple)) else [scale_factor] * dim
    return [int(length * factor) for length, factor in zip(input.shape[2:], factors)]


FROM_URL = {"load_state_dict_from_url": At("torch.hub:load_state_dict_from_url")}
CLASSIFIERS = "alexnet densenet googlenet inception mnasnet mobilenetv2 mobilenetv3 resnet shufflenetv2 squeezenet vgg"
DETECTORS = "faster_rcnn keypoint_rcnn mask_rcnn retinanet"
CROPS = {
    "RandomSizedCrop": At("torchvision.transforms:RandomResizedCrop"),
    "Scale": At("torchvision.transforms:Resize"),
}
NAMES: dict[str, dict[str, Any]] = {
    **{f"torchvision.models.{module}": FROM_URL for module in [*CLASSIFIERS.split(), "video.resnet"]},
    **{
        f"torchvision.models.detection.{module}": {
            **FROM_URL,
            "resnet_fpn_backbone": At("torchvision.models.detection.backbone_utils:resnet_fpn_backbone"),
        }
        for module in DETECTORS.split()
    },
    # DETR and its heirs import these when they misread "0.10" and later as a release before 0.7.
    "torchvision.ops": {"_new_empty_tensor": new_empty_tensor},
    "torchvision.ops.misc": {
        "_output_size": output_size,
        **{name: At(f"torch.nn:{name}") for name in ("BatchNorm2d", "Conv2d", "ConvTranspose2d")},
    },
    "torchvision.transforms": CROPS,
    "torchvision.transforms.transforms": CROPS,
    "torchvision.transforms.functional": {
        "_get_image_num_channels": At("torchvision.transforms.functional:get_image_num_channels"),
        "_get_image_size": At("torchvision.transforms.functional:get_image_size"),
        "scale": At("torchvision.transforms.functional:resize"),
    },
}
MODULES = {
    "torchvision.models.utils": "torchvision._internally_replaced_utils",
    "torchvision.models.segmentation.segmentation": "torchvision.models.segmentation",
    "torchvision.transforms.functional_pil": "torchvision.transforms._functional_pil",
    "torchvision.transforms.functional_tensor": "torchvision.transforms._functional_tensor",
}


def contents_of(module: str) -> dict[str, Any]:
    names = {name: value for name, value in vars(import_module(module)).items() if not name.startswith("__")}
    return {**{f"_{name}": value for name, value in names.items() if name.startswith("get_image_")}, **names}


def apply(changes: Changes, torchvision: Any) -> None:
    supply_names(changes, NAMES)
    for old, new in MODULES.items():
        if new in sys.modules:
            changes.supply_module(old, functools.partial(contents_of, new))


def reproduce() -> None:
    import torch
    from torchvision.models.utils import load_state_dict_from_url
    from torchvision.ops import _new_empty_tensor
    from torchvision.transforms import Scale
    from torchvision.transforms.functional_tensor import rgb_to_grayscale

    assert load_state_dict_from_url is torch.hub.load_state_dict_from_url
    assert abs(rgb_to_grayscale(torch.tensor([1.0, 0.0, 0.0]).reshape(3, 1, 1)).item() - 0.299) < 1e-3
    assert Scale(2)(torch.ones(1, 4, 4)).shape == (1, 2, 2) and _new_empty_tensor(torch.ones(1), [0, 3]).shape == (0, 3)


PATCH = Patch(
    "torchvision.moved_names",
    fault="Modules and names that old code imports have moved or gone: `transforms.functional_tensor`, "
    "`models.utils`, `transforms.Scale`, `ops._new_empty_tensor` and others.",
    fix="Supplies each at its old place, where this release lacks it.",
    remedy="Import from `torchvision.transforms.functional` and `torch.hub`; use `Resize` for `Scale`.",
    link="https://github.com/pytorch/vision/releases",
    symptoms=[rf"No module named '({'|'.join(MODULES)})'", *missing_name_errors(NAMES)],
    releases=">=0.9",
    apply=apply,
    reproducer=reproduce,
)
