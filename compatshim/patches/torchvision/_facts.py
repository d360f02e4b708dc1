"""What the commands know about torchvision, beside its patches."""

from compatshim.engine.actions import MatchTorch
from compatshim.engine.declaration import Unmended
from compatshim.patches.facts import Facts

_UNMENDED = (
    Unmended(
        "torchvision_mismatch",
        fault="The installed torchvision was built for another release of torch.",
        why="Each torchvision holds machine code for exactly one torch.",
        remedy="Install the torchvision that goes with this torch, from the same index as torch.",
        action=MatchTorch("torchvision"),
        symptoms=(
            r"operator torchvision::nms does not exist|Couldn't load custom C\+\+ ops|No such operator torchvision::",
            r"'torchvision' has no attribute 'extension'|torchvision/\w+\.so: undefined symbol",
            r"PyTorch and torchvision were compiled with different CUDA",
        ),
    ),
    Unmended(
        "torchvision_arguments",
        fault="torchvision's `ColorJitter.get_params` now returns the factors instead of a transform, and `rotate` "
        "and `affine` refuse an angle that is a NumPy number or a tensor.",
        why="The call itself still succeeds, with another result that current code relies on.",
        remedy="Apply the factors with `adjust_brightness` and its like, and pass `float(angle)`.",
        symptoms=(
            r"(?s)(ColorJitter|get_params|color_aug).{0,400}'tuple' object is not callable",
            r"Argument angle should be int or float",
        ),
    ),
)

FACTS = Facts(
    "torchvision",
    other_names=("torchvision-cpu",),
    unmended=_UNMENDED,
)
