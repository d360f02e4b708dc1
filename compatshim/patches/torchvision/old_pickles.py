from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch
from compatshim.kit.pickles import fill_on_unpickle

# antialias=None is the old behaviour: on for PIL images, off for tensors.
GAINED: dict[str, dict[str, Any]] = {
    "RandomAffine": {"center": None},
    "RandomResizedCrop": {"antialias": None},
    "Resize": {"max_size": None, "antialias": None},
}


def apply(changes: Changes, torchvision: Any) -> None:
    transforms = torchvision.transforms
    fill_on_unpickle(changes, {getattr(transforms, name): values for name, values in GAINED.items()})
    changes.supply(transforms.RandomChoice, "p", None)  # Not a Module, so it has no __setstate__.


def reproduce() -> None:
    import pickle

    import torch
    import torchvision

    resize = torchvision.transforms.Resize(1)
    for attribute in GAINED["Resize"]:
        vars(resize).pop(attribute, None)
    assert pickle.loads(pickle.dumps(resize))(torch.tensor([[[1.0, 2.0], [3.0, 4.0]]])).item() == 2.5


PATCH = Patch(
    "torchvision.old_pickles",
    fault="Transforms pickled by an older torchvision lack attributes that were added later, such as Resize's "
    "`max_size` and `antialias`.",
    fix="Adds them on loading, with the values that keep the old behaviour.",
    remedy="Build the transforms in code instead of saving them.",
    link="https://docs.pytorch.org/vision/stable/generated/torchvision.transforms.Resize.html",
    symptoms=[r"'(Resize|Random\w+)' object has no attribute '(max_size|antialias|center|p)'"],
    releases=">=0.10",
    apply=apply,
    reproducer=reproduce,
)
