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
