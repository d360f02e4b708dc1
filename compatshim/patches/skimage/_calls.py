"""scikit-image calls that need more than a new spelling."""

from __future__ import annotations

from typing import Any

import numpy as np


def structural_similarity(stock: Any, im1: Any, im2: Any, **options: Any) -> Any:
    return stock(im1, im2, **{**options, "data_range": 2})


def peak_local_max(stock: Any, image: Any, *args: Any, indices: bool, **options: Any) -> Any:
    peaks = stock(image, *args, **options)
    if indices:
        return peaks
    mask = np.zeros(image.shape, bool)
    mask[tuple(peaks.T)] = True
    return mask


def in_place(stock: Any, ar: Any, *args: Any, in_place: bool, **options: Any) -> Any:
    return stock(ar, *args, **{"out": ar if in_place else None, **options})


def rgb2gray(stock: Any, rgb: Any) -> Any:
    return np.ascontiguousarray(rgb) if np.ndim(rgb) == 2 else stock(np.asarray(rgb)[..., :3])


def imsave(stock: Any, fname: Any, arr: Any, *args: Any, **options: Any) -> Any:
    """imageio did this conversion."""
    low, high = np.nanmin(arr), np.nanmax(arr)
    if not np.isfinite([low, high]).all():
        raise ValueError("an image's values must be finite")
    levels = arr.astype(np.float64)
    if low >= 0 and high <= 1:
        levels = levels * 255 + 0.499999999
    elif low < high:
        levels = (levels - low) / (high - low) * 255 + 0.499999999
    return stock(fname, levels.astype(np.uint8), *args, **options)


def resize(stock: Any, image: Any, *args: Any, **options: Any) -> Any:
    return stock(image.astype(np.float64), *args, **options)


def slic(stock: Any, /, *args: Any, **options: Any) -> Any:
    return stock(*args, **{**options, "channel_axis": None})
