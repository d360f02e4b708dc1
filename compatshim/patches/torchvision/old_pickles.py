from __future__ import annotations

from typing import Any, Mapping

from compatshim import Changes, Patch
from compatshim.kit.pickles import gained, upgrade_on_unpickle

# antialias=None is the old behaviour: on for PIL images, off for tensors.
GAINED: dict[str, dict[str, Any]] = {
    "Normalize": {"inplace": False},
    "RandomAffine": {"center": None, "fill": lambda state: state.get("fillcolor", 0)},
    "RandomPerspective": {"fill": 0},
    "RandomResizedCrop": {"antialias": None},
    "RandomRotation": {"fill": 0},
    "Resize": {"max_size": None, "antialias": None},
}


def old_transform(state: Mapping[str, Any]) -> Mapping[str, Any]:
    """Before torchvision 0.8 a transform was no Module, and before 0.9 it kept Pillow's number for its filter."""
    import torch

    from ._old_names import interpolation_mode

    found = {} if "_modules" in state else dict(vars(torch.nn.Module()))
    if "interpolation" not in state and "resample" in state:
        found["interpolation"] = interpolation_mode(state["resample"])
    elif found and "interpolation" in state:
        found["interpolation"] = interpolation_mode(state["interpolation"])
    return found


def turn_about_the_old_centre(stock: Any, self: Any, img: Any) -> Any:
    """It depends on the picture's size, so the transform can only be marked when it is loaded."""
    import copy

    view = copy.copy(self)
    view.center = [side / 2 + 0.5 for side in img.size]
    return stock(view, img)


def apply(changes: Changes, torchvision: Any) -> None:
    import torch

    transforms = torchvision.transforms.transforms

    def upgrade_for(name: str) -> Any:
        add_attributes = gained(getattr(transforms, name), **GAINED.get(name, {}))
        mark = {"_has_the_old_centre": True} if name == "RandomAffine" else {}
        return lambda state: {**old_transform(state), **add_attributes(state), **({} if "_modules" in state else mark)}

    def has_the_old_centre(self: Any, img: Any) -> bool:
        return "_has_the_old_centre" in vars(self) and isinstance(img.size, tuple)

    names = [name for name in transforms.__all__ if issubclass(getattr(transforms, name), torch.nn.Module)]
    upgrade_on_unpickle(changes, {getattr(transforms, name): upgrade_for(name) for name in names})
    changes.wrap(transforms.RandomAffine, "forward", when=has_the_old_centre, fix=turn_about_the_old_centre)
    changes.supply(transforms.RandomChoice, "p", None)  # Not a Module, so it has no __setstate__.


def reproduce() -> None:
    import pickle

    import torch
    import torchvision

    resize = torchvision.transforms.Resize(2)
    for attribute in GAINED["Resize"]:
        vars(resize).pop(attribute, None)
    assert pickle.loads(pickle.dumps(resize))(torch.arange(16.0).reshape(1, 4, 4))[0, 0].tolist() == [2.5, 4.5]


PATCH = Patch(
    "torchvision.old_pickles",
    fault="Transforms pickled by an older torchvision lack attributes that were added later, such as Resize's "
    "`max_size` and `antialias`. Those from before torchvision 0.8 are not even modules.",
    fix="Adds them on loading, with the values that keep the old behaviour.",
    remedy="Build the transforms in code instead of saving them.",
    link="https://docs.pytorch.org/vision/stable/generated/torchvision.transforms.Resize.html",
    symptoms=[r"'(Resize|Random\w+)' object has no attribute '(max_size|antialias|center|interpolation|p|_\w+)'"],
    releases=">=0.10",
    apply=apply,
    reproducer=reproduce,
)
