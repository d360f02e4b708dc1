from compatshim import Patch
from compatshim.kit import beside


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
    releases=">=0.9",
    rows=beside(__file__),
    reproducer=reproduce,
)
