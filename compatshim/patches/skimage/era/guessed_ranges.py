from __future__ import annotations

from typing import Any

from compatshim.era.behaviour import Behaviour

from ..._old_calls import OldCall, for_old_code
from ..old_images import is_grey_or_rgba, saves_floats_as_bytes


def compares_floats_without_a_range(im1: Any, im2: Any, **options: Any) -> bool:
    return options.get("data_range") is None and getattr(getattr(im1, "dtype", None), "kind", "") == "f"


OLD_CALLS = [
    OldCall(
        "skimage.metrics._structural_similarity:structural_similarity",
        "0.20",
        "structural_similarity",
        when=compares_floats_without_a_range,
        symptom="Since image dtype is floating point, you must specify the data_range",
    ),
    OldCall("skimage.color.colorconv:rgb2gray", "0.19", "rgb2gray", when=is_grey_or_rgba),
    OldCall("skimage.io:imsave", "0.19", "imsave", when=saves_floats_as_bytes),
]

PATCH = Behaviour(
    "skimage.era.guessed_ranges",
    changed="",
    then="SSIM takes float images to range from -1 to 1, `imsave` stretches floats outside 0 to 1, and `rgb2gray` "
    "returns a grey image unscaled.",
    now="SSIM demands the `data_range` of float images, `imsave` refuses floats, and `rgb2gray` a grey image.",
    example="from skimage.metrics import structural_similarity\n"
    "round(float(structural_similarity(np.zeros((7, 7)), np.full((7, 7), 0.02))), 3)",
    old_value="0.5",
    remedy="Pass your images' true `data_range`, and convert them with `img_as_ubyte` or `img_as_float`.",
    link="https://scikit-image.org/docs/stable/release_notes/index.html",
    **for_old_code(OLD_CALLS),
)
