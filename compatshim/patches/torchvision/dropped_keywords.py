from compatshim import Call, Patch
from compatshim.kit import beside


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
    calls=[Call("torchvision.utils.save_image", keyword="range")],
    releases=">=0.14",
    rows=beside(__file__),
    reproducer=reproduce,
)
