from __future__ import annotations

from compatshim import Patch
from compatshim.kit import beside, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def complex_norm(complex_tensor: Any, power: float = 1.0) -> Any:
    return complex_tensor.pow(2.0).sum(-1).pow(0.5 * power)


def angle(complex_tensor: Any) -> Any:
    return complex_tensor[..., 1].atan2(complex_tensor[..., 0])


def magphase(complex_tensor: Any, power: float = 1.0) -> tuple[Any, Any]:
    return complex_norm(complex_tensor, power), angle(complex_tensor)


def reproduce() -> None:
    assert resolve("torchaudio.functional").complex_norm(resolve("torch").tensor([3.0, 4.0])) == 5


PATCH = Patch(
    "torchaudio.spectra",
    fault="torchaudio removed `complex_norm`, `angle`, `magphase` and `create_fb_matrix`.",
    fix="Rebuilds them. The first three take the real and imaginary parts along the last axis.",
    remedy="Use a complex tensor's `abs` and `angle`, and `melscale_fbanks`.",
    link="https://github.com/pytorch/audio/issues/1337",
    releases=">=0.11",
    rows=beside(__file__),
    reproducer=reproduce,
)
