"""Small functions and classes that torchvision has dropped, or whose successor takes other arguments."""

from __future__ import annotations

import os
from typing import Any

import torch
from torchvision.transforms import functional


class NewEmptyTensorOp(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Any, new_shape: list[int]) -> Any:
        ctx.shape = x.shape
        return x.new_empty(new_shape)

    @staticmethod
    def backward(ctx: Any, grad: Any) -> Any:
        return NewEmptyTensorOp.apply(grad, ctx.shape), None


def new_empty_tensor(x: Any, shape: list[int]) -> Any:
    return NewEmptyTensorOp.apply(x, shape)


def output_size(dim: int, input: Any, size: Any, scale_factor: Any) -> Any:
    if (size is None) == (scale_factor is None):
        raise ValueError("give either size or scale_factor")
    if size is not None:
        return size
    factors = scale_factor if isinstance(scale_factor, (list, tuple)) else [scale_factor] * dim
    return [int(length * factor) for length, factor in zip(input.shape[2:], factors)]


def interpolation_mode(resample: Any) -> Any:
    """Pillow's number for a filter, or False for the nearest pixel."""
    is_mode = isinstance(resample, functional.InterpolationMode)
    return resample if is_mode else functional._interpolation_modes_from_int(int(resample))


def scale(img: Any, size: Any, interpolation: Any = 2, max_size: Any = None, antialias: Any = None) -> Any:
    """It was gone before antialiasing became the default for tensors."""
    return functional.resize(img, size, interpolation_mode(interpolation), max_size, antialias)


def makedir_exist_ok(dirpath: Any) -> None:
    os.makedirs(dirpath, exist_ok=True)


#: By Pillow's number for the filter.
filter_names = {
    number: f"PIL.Image.{name}" for number, name in enumerate("NEAREST LANCZOS BILINEAR BICUBIC BOX HAMMING".split())
}
