"""torchvision calls that need more than a new spelling."""

from __future__ import annotations

from typing import Any

_GRID_OPTIONS = ("nrow", "padding", "normalize", "range", "scale_each", "pad_value", "format")


def save_image(stock: Any, tensor: Any, filename: Any, *args: Any, **options: Any) -> None:
    if len(args) > len(_GRID_OPTIONS):
        raise TypeError(f"save_image() took at most {len(_GRID_OPTIONS) + 2} positional arguments")
    stock(tensor, filename, **dict(zip(_GRID_OPTIONS, args)), **options)


def resnet(stock: Any, arch: str, block: Any, layers: Any, pretrained: bool, progress: bool, **options: Any) -> Any:
    from torchvision.models import get_model_weights

    return stock(block, layers, get_model_weights(arch).IMAGENET1K_V1 if pretrained else None, progress, **options)
