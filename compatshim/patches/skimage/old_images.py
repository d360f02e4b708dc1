from __future__ import annotations

from compatshim import Patch
from compatshim.kit import resolve

from .._old_calls import OldCall, declare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def is_grey_or_rgba(rgb: Any) -> bool:
    shape = resolve("numpy").shape(rgb)
    return len(shape) == 2 or (len(shape) > 2 and shape[-1] == 4)


def saves_floats_as_bytes(fname: Any, arr: Any, *args: Any, **options: Any) -> bool:
    return arr.dtype.kind == "f" and str(fname).lower().endswith((".bmp", ".jpeg", ".jpg", ".png"))


def is_converted_as_rgb_would_be(rgb: Any) -> bool:
    """A grey image of integers came back as it was, where a coloured one was scaled to 0..1."""
    return is_grey_or_rgba(rgb) and (rgb.ndim > 2 or rgb.dtype.kind == "f")


def saves_fractions_as_bytes(fname: Any, arr: Any, *args: Any, **options: Any) -> bool:
    return saves_floats_as_bytes(fname, arr) and 0 <= arr.min() <= arr.max() <= 1


def interpolates_a_mask(image: Any, output_shape: Any, order: Any = None, *args: Any, **options: Any) -> bool:
    return image.dtype.kind == "b" and bool(order or options.get("anti_aliasing"))


def segments_a_grey_image(image: Any, *args: Any, **options: Any) -> bool:
    return image.ndim == 2 and options.get("channel_axis", -1) == -1


def reproduce() -> None:
    assert resolve("skimage.color").rgb2gray(resolve("numpy").ones((2, 2))).tolist() == [[1, 1], [1, 1]]


OLD_CALLS = [
    OldCall(
        "skimage.color.colorconv:rgb2gray",
        "0.19",
        "rgb2gray",
        when=is_converted_as_rgb_would_be,
        symptom=r"(?s)rgb2gray.*the input array must have size 3 along",
    ),
    OldCall(
        "skimage.io:imsave",
        "0.19",
        "imsave",
        when=saves_fractions_as_bytes,
        symptom=r"(?s)imsave.*(cannot write mode F as|Cannot handle this data type: \(1, 1, [34]\), <f)",
    ),
    OldCall(
        "skimage.transform._warps:resize",
        "0.19",
        "resize",
        when=interpolates_a_mask,
        symptom="Interpolation is not defined with bool data type|anti_aliasing must be False for boolean images",
    ),
    OldCall(
        "skimage.segmentation.slic_superpixels:slic",
        "0.20",
        "slic",
        when=segments_a_grey_image,
        symptom="channel_axis=-1 indicates multichannel, which is not supported for a two-dimensional image",
    ),
]

PATCH = Patch(
    "skimage.old_images",
    fault="scikit-image refuses a grey or RGBA image in `rgb2gray`, a grey one in `slic`, a mask in an interpolating "
    "`resize`, and floats in `imsave`.",
    fix="Converts each as it did. `imsave` maps 0..1 to bytes. Another range, and a grey image of integers in "
    "`rgb2gray`, need an era.",
    remedy="Convert it with `rgba2rgb`, `astype(float)` or `img_as_ubyte`; give `slic` `channel_axis=None`.",
    link="https://scikit-image.org/docs/stable/release_notes/index.html",
    releases=">=0.19",
    reproducer=reproduce,
    **declare(OLD_CALLS),
)
