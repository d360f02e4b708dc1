"""The random streams of torchvision's transforms, which once came from Python's `random`."""

from __future__ import annotations

import random
from functools import partial
from typing import Any

from compatshim import Call, Changes
from compatshim.engine import caller
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.old_code import is_old_frame, made_by_old_code
from compatshim.era.wrapping import (
    era_is_before,
    mark_instances,
    with_globals,
    wrap_for_old_objects,
)

torch = deferred("torch", globals())
transforms = deferred("torchvision.transforms", globals())

JITTERS = ["brightness", "contrast", "saturation", "hue"]


class OldTorch:
    """Stands for torch inside a transform's own code, so that only its draws change."""

    def __getattr__(self, name: str) -> Any:
        return getattr(torch, name)


class PythonDraws(OldTorch):
    def rand(self, size: int) -> float:
        return random.random()

    def randint(self, low: int, high: int, size: Any) -> Any:
        return torch.tensor(random.randint(low, high - 1))

    def tensor(self, values: Any) -> Any:
        return torch.tensor(values, dtype=torch.float64)

    def empty(self, size: Any, **options: Any) -> Any:
        return self if size == 1 else torch.empty(size, **options)

    def uniform_(self, low: float, high: float) -> Any:
        return self.tensor(random.uniform(float(low), float(high)))


class LinearRatios(OldTorch):
    """RandomErasing drew its aspect ratio itself, and not the logarithm."""

    def log(self, value: Any) -> Any:
        return value

    exp = log


class PythonDrawsWithLinearRatios(LinearRatios, PythonDraws):
    pass


def is_for_old_code(*args: Any, **kwargs: Any) -> bool:
    """`get_params` is static: old code calls it for a pair of pictures, and so does a transform that old code made."""
    frame = next(caller.frames())
    transform = frame.f_locals.get("self") if frame.f_code.co_name == "forward" else None
    return is_old_frame(frame) or (transform is not None and made_by_old_code(transform))


def redraw_parameters(changes: Changes, name: str, draws: OldTorch, when: Any = is_for_old_code) -> None:
    transform = getattr(transforms, name)
    get_params = with_globals(transform.get_params, torch=draws)
    mark_instances(changes, transform)
    changes.wrap(transform, "get_params", when=when, fix=lambda stock, /, *a, **k: get_params(*a, **k))


def redraw_coin(changes: Changes, name: str) -> None:
    transform = getattr(transforms, name)
    forward = with_globals(transform.forward, torch=PythonDraws())
    wrap_for_old_objects(changes, transform, "forward", lambda stock, /, *a, **k: forward(*a, **k))


def flips_from_python(changes: Changes, torchvision: Any) -> None:
    redraw_coin(changes, "RandomHorizontalFlip")
    redraw_coin(changes, "RandomVerticalFlip")


def others_from_python(changes: Changes, torchvision: Any) -> None:
    for name in "RandomApply", "RandomGrayscale", "RandomPerspective", "RandomErasing":
        redraw_coin(changes, name)
    for name in "RandomCrop", "RandomResizedCrop", "RandomPerspective", "RandomRotation", "RandomAffine":
        redraw_parameters(changes, name, PythonDraws())
    redraw_parameters(changes, "RandomErasing", PythonDrawsWithLinearRatios())
    changes.wrap(
        transforms.RandomResizedCrop,
        "get_params",
        when=lambda *a, **k: era_is_before("torchvision", "0.3") and is_for_old_code(),
        fix=earliest_resized_crop,
    )


def earliest_resized_crop(stock: Any, img: Any, scale: Any, ratio: Any) -> tuple[int, int, int, int]:
    """Until torchvision 0.3 a coin turned the crop on its side."""
    width, height = img.size
    for _ in range(10):
        area, aspect = random.uniform(*scale) * width * height, random.uniform(*ratio)
        across, down = round((area * aspect) ** 0.5), round((area / aspect) ** 0.5)
        if random.random() < 0.5 and min(ratio) <= down / across <= max(ratio):
            across, down = down, across
        if across <= width and down <= height:
            return random.randint(0, height - down), random.randint(0, width - across), down, across
    side = min(width, height)
    return (height - side) // 2, (width - side) // 2, side, side


def linear_erasing_ratio(changes: Changes, torchvision: Any) -> None:
    def is_not_drawn_by_python(*args: Any, **kwargs: Any) -> bool:
        return not era_is_before("torchvision", "0.8") and is_for_old_code()

    redraw_parameters(changes, "RandomErasing", LinearRatios(), is_not_drawn_by_python)


def adjustment(name: str, factor: float) -> Any:
    return partial(getattr(transforms.functional, f"adjust_{name}"), **{f"{name}_factor": factor})


def jitter_from_python(stock: Any, brightness: Any, contrast: Any, saturation: Any, hue: Any) -> Any:
    ranges = zip(JITTERS, [brightness, contrast, saturation, hue])
    steps = [adjustment(name, random.uniform(*bounds)) for name, bounds in ranges if bounds is not None]
    random.shuffle(steps)
    return transforms.Compose(steps)


def jitter(stock: Any, self: Any, img: Any) -> Any:
    if era_is_before("torchvision", "0.7"):
        return jitter_from_python(stock, *[getattr(self, name) for name in JITTERS])(img)
    for name in [JITTERS[index] for index in torch.randperm(4)]:
        if getattr(self, name) is not None:
            img = adjustment(name, torch.empty(()).uniform_(*getattr(self, name)).item())(img)
    return img


def old_jitter(changes: Changes, torchvision: Any) -> None:
    wrap_for_old_objects(changes, transforms.ColorJitter, "forward", jitter)
    changes.wrap(transforms.ColorJitter, "get_params", when=is_for_old_code, fix=jitter_from_python)


def choose_evenly(changes: Changes, torchvision: Any) -> None:
    def choose(stock: Any, self: Any, *args: Any) -> Any:
        return random.choice(self.transforms)(*args)

    wrap_for_old_objects(changes, transforms.RandomChoice, "__call__", choose, lambda self, *args: self.p is None)


def constructions(names: str) -> list[Call]:
    return [Call(f"torchvision.transforms*.{name}") for name in names.split()]


SEEDED = """
from PIL import Image
random.seed(0), torch.manual_seed(0)
picture = Image.fromarray(np.arange(100, 164, dtype="uint8").reshape(8, 8))
"""
SAME_DISTRIBUTION = "None is needed: the distribution is the same. Seed torch as well as `random`."

PATCHES = [
    Behaviour(
        "torchvision.era.flip_stream",
        changed="0.7",
        then="The random flips draw from Python's `random`.",
        now="The random flips draw from torch's generator.",
        example=SEEDED + "[transforms.RandomHorizontalFlip()(picture).getpixel((0, 0)) for _ in range(4)]",
        old_value="[100, 100, 107, 107]",
        remedy=SAME_DISTRIBUTION,
        apply=flips_from_python,
        finds=constructions("Random*Flip"),
    ),
    Behaviour(
        "torchvision.era.transform_streams",
        changed="0.8",
        then="The random crops, rotations, warps and erasures, `RandomApply` and `RandomGrayscale` draw from "
        "Python's `random`.",
        now="Those transforms draw from torch's generator, so `random.seed` no longer keeps a picture and its "
        "mask together.",
        example=SEEDED + "transforms.RandomCrop(4)(picture).getpixel((0, 0))",
        old_value="127",
        remedy=SAME_DISTRIBUTION,
        apply=others_from_python,
        finds=constructions(
            "Random*Crop RandomRotation RandomAffine RandomPerspective RandomErasing RandomApply RandomGrayscale"
        ),
    ),
    Behaviour(
        "torchvision.era.color_jitter",
        changed="0.9",
        then="`ColorJitter` draws as the era's release did, and its `get_params` returns a transform.",
        now="`ColorJitter` draws in another order, and its `get_params` returns numbers.",
        example=SEEDED + "transforms.ColorJitter.get_params((0.5, 1.5), None, None, None)(picture).getpixel((0, 0))",
        old_value="134",
        remedy="Apply the numbers with `adjust_brightness` and its like.",
        apply=old_jitter,
        finds=constructions("ColorJitter ColorJitter.get_params"),
    ),
    Behaviour(
        "torchvision.era.erasing_ratio",
        since="0.8",
        changed="0.9",
        then="`RandomErasing` draws its aspect ratio uniformly.",
        now="`RandomErasing` draws the logarithm of its aspect ratio uniformly.",
        example="torch.manual_seed(0)\ntransforms.RandomErasing.get_params(torch.ones(1, 40, 40), (0.1, 0.2), "
        "(0.3, 3.3))[2:4]",
        old_value="(25, 10)",
        remedy="Narrow `ratio`.",
        apply=linear_erasing_ratio,
        finds=constructions("RandomErasing"),
    ),
    Behaviour(
        "torchvision.era.choice_stream",
        changed="0.11",
        then="`RandomChoice` draws with `random.choice`.",
        now="`RandomChoice` draws with `random.choices`, so a seed gives another choice.",
        example="random.seed(0)\ntransforms.RandomChoice([int, float, str])(1)",
        old_value="1.0",
        remedy="None is needed: the distribution is the same.",
        apply=choose_evenly,
        finds=constructions("RandomChoice"),
    ),
]
