"""How torchvision resamples pictures."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from compatshim import Call, Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.rules import OnCall
from compatshim.era.wrapping import (
    era_is_before,
    give_old_default,
    with_globals,
    run_forward_as_old_code,
)

transforms = deferred("torchvision.transforms", globals())


def without_antialias(position: int) -> Any:
    def action(stock: Any, *args: Any, **kwargs: Any) -> Any:
        return (
            partial(stock, *args, **kwargs, antialias=None)
            if len(args) <= position and "antialias" not in kwargs
            else None
        )

    return action


def layers_without_antialias(changes: Changes, torchvision: Any) -> None:
    give_old_default(changes, transforms.Resize, "antialias", 3, None)
    give_old_default(changes, transforms.RandomResizedCrop, "antialias", 4, None)


def old_inverse_matrix(center: Any, angle: float, translate: Any, scale: float, shear: Any) -> list[float]:
    """Return the matrix of torchvision 0.4 and before, which for a shear is not the inverse of the warp."""
    across, down = (math.radians(angle + degrees) for degrees in shear)
    size = scale * math.cos(across - down)
    rows = [(math.cos(across) / size, math.sin(across) / size), (-math.sin(down) / size, math.cos(down) / size)]
    x, y = center[0] + translate[0], center[1] + translate[1]
    return [entry for (a, b), middle in zip(rows, center) for entry in (a, b, -a * x - b * y + middle)]


def about_the_old_centre(stock: Any, img: Any, *args: Any, **kwargs: Any) -> Any:
    if not isinstance(img.size, tuple) or len(args) > 6 or kwargs.get("center") is not None:
        return None
    if era_is_before("torchvision", "0.5"):
        stock = with_globals(stock, _get_inverse_affine_matrix=old_inverse_matrix)
    return partial(stock, img, *args, **{**kwargs, "center": [side / 2 + 0.5 for side in img.size]})


def blur_as_floats(stock: Any, img: Any, *args: Any, **kwargs: Any) -> Any:
    if not isinstance(img.size, tuple):
        return None
    functional = transforms.functional
    return partial(lambda: functional.to_pil_image(stock(functional.to_tensor(img), *args, **kwargs)))


def bicubic(stock: Any, *args: Any, **kwargs: Any) -> Any:
    if len(args) > 3 or "interpolation" in kwargs or not isinstance(args[0].size, tuple):
        return None
    return partial(stock, *args, **kwargs, interpolation=transforms.InterpolationMode.BICUBIC)


def old_warps(changes: Changes, torchvision: Any) -> None:
    run_forward_as_old_code(changes, transforms.RandomAffine)
    give_old_default(changes, transforms.RandomPerspective, "interpolation", 2, transforms.InterpolationMode.BICUBIC)


def compare_warps(changes: Changes, torchvision: Any, doubt: Any) -> None:
    from compatshim.era.doubtful_layers import changed_default, compare_layers

    if not doubt.guess_is_old:
        run_forward_as_old_code(changes, transforms.RandomAffine)
    modes = transforms.InterpolationMode
    versions = changed_default("interpolation", 2, modes.BICUBIC, modes.BILINEAR)
    compare_layers(changes, doubt, transforms.RandomPerspective, versions)


def compare_antialiasing(changes: Changes, torchvision: Any, doubt: Any) -> None:
    from compatshim.era.doubtful_layers import changed_default, compare_layers
    from compatshim.era.outcomes import is_array

    for layer, position in (transforms.Resize, 3), (transforms.RandomResizedCrop, 4):
        compare_layers(changes, doubt, layer, changed_default("antialias", position, None, True), when=is_array)


PATCHES = [
    Behaviour(
        "torchvision.era.warps",
        changed="0.8",
        in_doubt=compare_warps,
        then="`affine` turns a picture about a point half a pixel past its centre, and `perspective` is bicubic.",
        now="`affine` turns a picture about its centre, and `perspective` is bilinear.",
        example='from PIL import Image\npicture = Image.fromarray(np.arange(16, dtype="uint8").reshape(4, 4))\n'
        "transforms.functional.affine(picture, 180, (0, 0), 1.0, 0).getpixel((1, 1))",
        old_value="15",
        remedy="Pass `center` or `interpolation`.",
        rules=[
            OnCall("torchvision.transforms.functional", "affine", about_the_old_centre),
            OnCall("torchvision.transforms.functional", "perspective", bicubic),
        ],
        apply=old_warps,
        finds=[Call(f"torchvision.transforms*.{name}") for name in ("affine", "perspective", "RandomAffine")],
    ),
    Behaviour(
        "torchvision.era.blur_rounding",
        since="0.8",
        changed="0.13",
        then="`GaussianBlur` rounds the pixels of a PIL picture down.",
        now="`GaussianBlur` rounds the pixels of a PIL picture to the nearest level.",
        example='from PIL import Image\npicture = Image.fromarray(np.eye(3, dtype="uint8") * 9)\n'
        "transforms.GaussianBlur(3, 1.0)(picture).getpixel((0, 1))",
        old_value="3",
        remedy="None is needed: today's pixels are closer.",
        rules=[OnCall("torchvision.transforms.functional", "gaussian_blur", blur_as_floats)],
        apply=lambda changes, torchvision: run_forward_as_old_code(changes, transforms.GaussianBlur),
    ),
    Behaviour(
        "torchvision.era.antialias",
        changed="0.17",
        in_doubt=compare_antialiasing,
        then="Tensors are resized without antialiasing.",
        now="`Resize` and the resized crops antialias tensors.",
        example="transforms.Resize(2)(torch.arange(36.0).view(1, 6, 6) ** 2)[0, 0, 0].item()",
        old_value="49.0",
        remedy="Pass `antialias=False`.",
        rules=[
            OnCall("torchvision.transforms.functional", "resize", without_antialias(4)),
            OnCall("torchvision.transforms.functional", "resized_crop", without_antialias(7)),
        ],
        apply=layers_without_antialias,
        finds=[
            Call(f"torchvision.transforms*.*{name}", without="antialias") for name in ("[Rr]esize", "[Rr]esized*rop")
        ],
    ),
]
