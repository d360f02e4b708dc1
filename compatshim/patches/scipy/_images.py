"""The image functions of scipy.misc. As there, Pillow is needed by all but `bytescale`."""

from __future__ import annotations

from typing import Any

import numpy as np

__all__ = ["bytescale", "fromimage", "imfilter", "imread", "imresize", "imrotate", "imsave", "toimage"]

_RESAMPLING = {"nearest": 0, "lanczos": 1, "bilinear": 2, "bicubic": 3, "cubic": 3}
_FILTERS = "blur contour detail edge_enhance edge_enhance_more emboss find_edges smooth smooth_more sharpen".split()
_MODES_BY_CHANNELS = {3: ("RGB", "YCbCr"), 4: ("RGBA", "CMYK")}


def bytescale(data: Any, cmin: Any = None, cmax: Any = None, high: Any = 255, low: Any = 0) -> Any:
    """Maps cmin..cmax, by default the data's own range, onto low..high. Bytes are left as they are."""
    if data.dtype == np.uint8:
        return data
    if not 0 <= low <= high <= 255:
        raise ValueError(f"low and high must satisfy 0 <= low <= high <= 255; got {low} and {high}")
    darkest, brightest = _range_of(data, cmin, cmax)
    if brightest < darkest:
        raise ValueError(f"cmax is less than cmin: {brightest} < {darkest}")
    step = (high - low) / float(brightest - darkest or 1)
    return (np.clip((data - darkest) * step + low, low, high) + 0.5).astype(np.uint8)


def _range_of(data: Any, cmin: Any, cmax: Any) -> tuple[Any, Any]:
    return data.min() if cmin is None else cmin, data.max() if cmax is None else cmax


def toimage(
    arr: Any,
    high: Any = 255,
    low: Any = 0,
    cmin: Any = None,
    cmax: Any = None,
    pal: Any = None,
    mode: str | None = None,
    channel_axis: int | None = None,
) -> Any:
    from PIL import Image

    pixels = np.asarray(arr)
    if pixels.dtype.kind == "c":
        raise ValueError("a complex array is no image")
    if pixels.ndim == 3 and {3, 4} & set(pixels.shape):
        if channel_axis is None:
            channel_axis = pixels.shape.index(3 if 3 in pixels.shape else 4)
        pixels = np.moveaxis(bytescale(pixels, cmin, cmax, high, low), channel_axis, -1)
        modes = _MODES_BY_CHANNELS.get(pixels.shape[-1], ())
        if not modes or mode not in (None, *modes):
            raise ValueError(f"{pixels.shape[-1]} channels do not make an image of mode {mode}")
        mode = mode or modes[0]
    elif pixels.ndim != 2:
        raise ValueError(f"an image has two axes, or a third of length 3 or 4; got the shape {pixels.shape}")
    elif mode in (None, "L", "P"):
        image = Image.fromarray(bytescale(pixels, cmin, cmax, high, low))
        if pal is not None or mode == "P":
            image.putpalette(np.asarray(np.arange(256).repeat(3) if pal is None else pal, np.uint8).tobytes())
        return image
    elif mode == "F":
        pixels = pixels.astype(np.float32)
    elif mode == "I":
        darkest, brightest = _range_of(pixels, cmin, cmax)
        pixels = ((pixels * 1.0 - darkest) * (high - low) / (brightest - darkest) + low).astype(np.uint32)
    elif mode == "1":
        pixels = pixels > high
    else:
        raise ValueError(f"an array with two axes does not make an image of mode {mode}")
    return Image.frombytes(mode, pixels.shape[1::-1], pixels.tobytes())


def fromimage(im: Any, flatten: bool = False, mode: str | None = None) -> Any:
    if not hasattr(im, "getbands"):
        raise TypeError(f"expected a Pillow image, got {type(im).__name__}")
    if mode is None and im.mode == "P":
        mode = "RGBA" if "transparency" in im.info else "RGB"
    if mode not in (None, im.mode):
        im = im.convert(mode)
    if flatten or im.mode == "1":
        im = im.convert("F" if flatten else "L")
    return np.array(im)


def imread(name: Any, flatten: bool = False, mode: str | None = None) -> Any:
    from PIL import Image

    with Image.open(name) as image:
        return fromimage(image, flatten, mode)


def imsave(name: Any, arr: Any, format: str | None = None) -> None:
    toimage(arr, channel_axis=2).save(name, format)


def imresize(arr: Any, size: Any, interp: str = "bilinear", mode: str | None = None) -> Any:
    """`size` is a percentage if it is an integer, a factor if it is a float, and else (rows, columns)."""
    image = toimage(arr, mode=mode)
    if isinstance(size, (int, np.signedinteger)):
        size = size / 100
    if isinstance(size, (float, np.floating)):
        size = int(image.height * float(size)), int(image.width * float(size))
    return fromimage(image.resize((size[1], size[0]), _RESAMPLING[interp]))


def imrotate(arr: Any, angle: float, interp: str = "bilinear") -> Any:
    return fromimage(toimage(arr).rotate(angle, _RESAMPLING[interp]))


def imfilter(arr: Any, ftype: str) -> Any:
    from PIL import ImageFilter

    if ftype not in _FILTERS:
        raise ValueError(f"unknown filter {ftype!r}; the filters are {', '.join(_FILTERS)}")
    return fromimage(toimage(arr).filter(getattr(ImageFilter, ftype.upper())))
