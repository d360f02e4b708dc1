from __future__ import annotations

from compatshim import Patch
from compatshim.kit import beside, resolve

from .._old_calls import OldCall, declare


def reproduce() -> None:
    image = resolve("numpy").linspace(0, 1, 192).reshape(8, 8, 3)
    assert resolve("skimage.measure").compare_ssim(image, image, multichannel=True) == 1


OLD_CALLS = [
    OldCall("skimage.feature.peak:peak_local_max", "0.20", "peak_local_max", keywords="indices"),
    OldCall("skimage.morphology.misc:remove_small_objects", "0.20", "in_place", keywords="in_place"),
    OldCall("skimage.morphology.misc:remove_small_holes", "0.20", "in_place", keywords="in_place"),
]

PATCH = Patch(
    "skimage.rebuilt",
    fault="scikit-image removed `compare_ssim`, `compare_psnr`, `draw.circle`, `marching_cubes_lewiner` and more.",
    fix="Leads each to its successor, or rebuilds it.",
    remedy="Use `skimage.metrics`, `draw.disk` and `marching_cubes`, and pass your images' true `data_range`.",
    link="https://scikit-image.org/docs/stable/release_notes/index.html",
    releases=">=0.18",
    rows=beside(__file__),
    reproducer=reproduce,
    **declare(OLD_CALLS),
)
