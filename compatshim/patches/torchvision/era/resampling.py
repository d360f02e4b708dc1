"""How torchvision resamples pictures."""

from __future__ import annotations

import math
from functools import partial
from itertools import islice
from numbers import Real
from typing import Any

from compatshim import Call, Changes
from compatshim.engine import caller
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.old_code import is_old_frame, made_by_old_code
from compatshim.era.rules import OnCall
from compatshim.era.wrapping import (
    era_is_before,
    give_old_default,
    mark_instances,
    run_forward_as_old_code,
    with_globals,
)

from .random_transforms import OldTorch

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


class SinglePrecision(OldTorch):
    """Stands for torch in a function that now computes in doubles."""

    @property
    def float64(self) -> Any:
        return self.float32


def solve_in_single_precision(changes: Changes, torchvision: Any) -> None:
    functional = transforms.functional
    solve = with_globals(functional._get_perspective_coeffs, torch=SinglePrecision())
    mark_instances(changes, transforms.RandomPerspective)
    changes.wrap(functional, "_get_perspective_coeffs", when=warps_for_old_code, fix=lambda stock, *a: solve(*a))


def warps_for_old_code(*points: Any) -> bool:
    """Tell whether old code has called `perspective`, or has made the transform that calls it."""
    _, frame = islice(caller.frames(), 2)
    transform = frame.f_locals.get("self")
    return is_old_frame(frame) or (isinstance(transform, transforms.RandomPerspective) and made_by_old_code(transform))


def crop_half_a_pixel_on(stock: Any, img: Any, output_size: Any) -> Any:
    sides: Any = [output_size] if isinstance(output_size, Real) else output_size
    height, width = int(sides[0]), int(sides[-1])
    _, full_height, full_width = transforms.functional.get_dimensions(img)
    if height > full_height or width > full_width:
        return None
    top, left = (full_height - height + 1) // 2, (full_width - width + 1) // 2
    return partial(transforms.functional.crop, img, top, left, height, width)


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
        "torchvision.era.centre_rounding",
        since="0.8",
        changed="0.9",
        changes_values=True,
        then="`CenterCrop` rounds an odd margin up.",
        now="`CenterCrop` rounds an odd margin to the nearest even number, so the crop may lie one pixel off.",
        example="transforms.CenterCrop(1)(torch.arange(4).view(1, 2, 2)).item()",
        old_value="3",
        remedy="Use `crop` with the corner that you want.",
        rules=[OnCall("torchvision.transforms.functional", "center_crop", crop_half_a_pixel_on)],
        apply=lambda changes, torchvision: run_forward_as_old_code(changes, transforms.CenterCrop),
    ),
    Behaviour(
        "torchvision.era.blur_rounding",
        since="0.8",
        changed="0.13",
        then="`GaussianBlur` rounds the pixels of a PIL picture down.",
        now="`GaussianBlur` rounds the pixels of a PIL picture to the nearest level.",
        example='from PIL import Image\npicture = Image.fromarray(np.eye(3, dtype="uint8") * 8)\n'
        "transforms.GaussianBlur(3, 1.0)(picture).getpixel((0, 1))",
        old_value="2",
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
    Behaviour(
        "torchvision.era.perspective_precision",
        since="0.3",
        changed="0.18",
        then="`perspective` and `RandomPerspective` solve for their warp in single precision.",
        now="`perspective` solves for its warp in double precision, which changes pixels at the edge.",
        example='from PIL import Image\npicture = Image.fromarray(np.arange(81, dtype="uint8").reshape(9, 9) * 3)\n'
        "corners = [[0, 0], [8, 0], [8, 8], [0, 8]]\n"
        "int(np.sum(transforms.functional.perspective(picture, corners, [[1, 1], [8, 0], [8, 8], [0, 8]], 2)))",
        old_value="9492",
        remedy="None is needed: today's warp is more exact.",
        apply=solve_in_single_precision,
    ),
]
