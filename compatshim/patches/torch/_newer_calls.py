"""What later releases added to old operators, on top of what torch 1.8 has.

For each operator, `name` is the later form, with `stock` first. A call that fails needs it if `name_takes` says so.
"""

from __future__ import annotations

import math
from typing import Any

import torch


def _dimensions(input: Any, dim: Any) -> list[int]:
    """From the last to the first, so that removing one does not renumber the others."""
    named = range(input.dim()) if dim is None else dim
    dimensions = [range(max(input.dim(), 1))[index] for index in named]
    if len(set(dimensions)) < len(dimensions):
        raise RuntimeError(f"a dimension appears more than once in {dim}")
    return sorted(dimensions, reverse=True)


def _has_several(dim: Any) -> bool:
    return dim is None or isinstance(dim, (tuple, list))


def any_or_all_takes(input: Any, dim: Any, keepdim: bool = False) -> bool:
    return _has_several(dim)


def any_or_all(stock: Any, input: Any, dim: Any, keepdim: bool = False) -> Any:
    result = input if input.dtype == torch.uint8 else input.bool()
    for index in _dimensions(input, dim):
        result = stock(result, index, keepdim)
    return result


def reduction_takes(input: Any, dim: Any, keepdim: bool = False, *, dtype: Any = None) -> bool:
    return dim is None


def reduction(stock: Any, input: Any, dim: Any, keepdim: bool = False, *, dtype: Any = None) -> Any:
    return stock(input, dtype=dtype).reshape([1] * input.dim() if keepdim else [])


def spread_takes(input: Any, dim: Any = None, *, correction: Any = 1, keepdim: bool = False) -> bool:
    return correction in (0, 1, None)


def spread(stock: Any, input: Any, dim: Any = None, *, correction: Any = 1, keepdim: bool = False) -> Any:
    return stock(input, tuple(range(input.dim())) if dim is None else dim, correction != 0, keepdim)


def squeeze_takes(input: Any, dim: Any) -> bool:
    return isinstance(dim, (tuple, list))


def squeeze(stock: Any, input: Any, dim: Any) -> Any:
    for index in _dimensions(input, dim):
        input = stock(input, index)
    return input


def argsort_takes(input: Any, dim: int = -1, descending: bool = False, *, stable: bool) -> bool:
    return not stable or not torch.__version__.startswith("1.8.")  # That release has no stable sort at all.


def argsort(stock: Any, input: Any, dim: int = -1, descending: bool = False, *, stable: bool) -> Any:
    return input.sort(dim=dim, descending=descending, stable=True)[1] if stable else stock(input, dim, descending)


def rounding_takes(input: Any) -> bool:
    return not (input.is_floating_point() or input.is_complex() or input.dtype == torch.bool)


def rounding(stock: Any, input: Any) -> Any:
    return input.clone()


def round_takes(input: Any, *, decimals: int | None = None) -> bool:
    return rounding_takes(input) if decimals is None else input.is_floating_point()


def round(stock: Any, input: Any, *, decimals: int | None = None) -> Any:
    if decimals is None:
        return input.clone()
    scale = 10 ** abs(decimals)
    return stock(input * scale) / scale if decimals >= 0 else stock(input / scale) * scale


def clamp_takes(input: Any, min: Any = None, max: Any = None) -> bool:
    bounds = [bound for bound in (min, max) if bound is not None]
    return bool(bounds) and all(map(torch.is_tensor, bounds))


def clamp(stock: Any, input: Any, min: Any = None, max: Any = None) -> Any:
    """By `where`, since `maximum` would share the gradient of a tie between the input and the bound."""
    for bound, is_beyond in (min, torch.lt), (max, torch.gt):
        if bound is not None:
            input = where(torch.where, is_beyond(input, bound) | bound.isnan(), bound, input)
    return input


def equal_takes(input: Any, other: Any) -> bool:
    return input.dtype != other.dtype


def equal(stock: Any, input: Any, other: Any) -> bool:
    return input.shape == other.shape and bool((input == other).all())


def where_takes(condition: Any, input: Any, other: Any) -> bool:
    return condition.dtype == torch.bool


def where(stock: Any, condition: Any, input: Any, other: Any) -> Any:
    dtype = torch.result_type(input, other)
    return stock(condition, *(torch.as_tensor(it, dtype=dtype, device=condition.device) for it in (input, other)))


def meshgrid_takes(*tensors: Any, indexing: str | None) -> bool:
    return indexing in ("ij", "xy", None)


def meshgrid(stock: Any, *tensors: Any, indexing: str | None) -> Any:
    grids = stock(*tensors)
    return tuple(grid.transpose(0, 1) for grid in grids) if indexing == "xy" and len(grids) > 1 else grids


def gelu_takes(input: Any, approximate: str) -> bool:
    return approximate in ("none", "tanh")


def gelu(stock: Any, input: Any, approximate: str) -> Any:
    if approximate == "none":
        return stock(input)
    return 0.5 * input * (1 + torch.tanh(math.sqrt(2 / math.pi) * (input + 0.044715 * input**3)))
