"""What later releases added to old operators, and a few later functions, on top of what torch 1.8 has.

For each operator, `name` is the later form, with `stock` first. A call needs it if it fits that signature and fails.
"""

from __future__ import annotations

import functools
import math
import types
from typing import Any

import torch
import torch.nn.functional as F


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


def cross_entropy_takes(input: Any, target: Any, *args: Any, label_smoothing: Any = None, **kwargs: Any) -> bool:
    if label_smoothing is not None:
        return 0 <= label_smoothing <= 1
    return target.is_floating_point() and target.shape == input.shape


def cross_entropy(
    stock: Any,
    input: Any,
    target: Any,
    weight: Any = None,
    *,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Any:
    surprises = -input.log_softmax(1)
    if weight is not None:
        surprises = surprises * weight.reshape(-1, *[1] * (input.dim() - 2))
    if target.is_floating_point() and target.shape == input.shape:
        losses = (surprises * (target * (1 - label_smoothing) + label_smoothing / input.size(1))).sum(1)
        count = losses.numel()
    else:
        counts = target != ignore_index
        hard = stock(input, target, weight, ignore_index=ignore_index, reduction="none")
        losses = (1 - label_smoothing) * hard + label_smoothing * surprises.mean(1).masked_fill(~counts, 0)
        count = counts.sum() if weight is None else weight[target[counts]].sum()
    return [losses, losses.sum() / count, losses.sum()][torch.nn._reduction.get_enum(reduction)]


def asks_to_smooth(loss: Any, *args: Any, label_smoothing: float, **kwargs: Any) -> bool:
    return 0 <= label_smoothing <= 1


def init_smoothing(stock: Any, loss: Any, *args: Any, label_smoothing: float, **kwargs: Any) -> None:
    stock(loss, *args, **kwargs)
    # The mark tells this loss from a subclass that has a `label_smoothing` of its own.
    loss.label_smoothing, loss._smooths = label_smoothing, True


def smoothed_loss(_: Any, loss: Any, input: Any, target: Any) -> Any:
    options = {name: getattr(loss, name) for name in ("ignore_index", "reduction", "label_smoothing")}
    return cross_entropy(F.cross_entropy, input, target, loss.weight, **options)


def is_bare_decorator(context: Any, function: Any) -> bool:
    return callable(function)


def become_decorated(stock: Any, context: Any, function: Any) -> None:
    """`@torch.no_grad` has made an instance already, so that instance has to turn into the decorated function."""
    decorated = type(context)()(function)
    context.__class__ = _Decorated
    functools.update_wrapper(context, decorated)


class _Decorated:
    __wrapped__: Any
    __qualname__: str

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.__wrapped__(*args, **kwargs)

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> str:
        return self.__qualname__


def concatenate(tensors: Any, dim: int = 0, *, axis: int | None = None, out: Any = None) -> Any:
    return torch.cat(tensors, dim if axis is None else axis, out=out)


def isin(elements: Any, test_elements: Any, *, assume_unique: bool = False, invert: bool = False) -> Any:
    device = (elements if torch.is_tensor(elements) else test_elements).device
    elements, test_elements = (torch.as_tensor(it, device=device) for it in (elements, test_elements))
    return (elements.unsqueeze(-1) == test_elements.flatten()).any(-1) != invert


def nanmean(input: Any, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Any:
    dim = tuple(range(input.dim())) if dim is None else dim
    return input.nansum(dim, keepdim, dtype=dtype) / (~input.isnan()).sum(dim, keepdim)


def scaled_dot_product_attention(
    query: Any,
    key: Any,
    value: Any,
    attn_mask: Any = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
) -> Any:
    scores = query @ key.transpose(-2, -1) * (query.size(-1) ** -0.5 if scale is None else scale)
    if is_causal:
        if attn_mask is not None:
            raise RuntimeError("scaled_dot_product_attention takes attn_mask or is_causal=True, not both")
        attn_mask = torch.ones(scores.shape[-2:], dtype=torch.bool, device=query.device).tril()
    if attn_mask is not None:
        scores = scores.masked_fill(~attn_mask, -math.inf) if attn_mask.dtype == torch.bool else scores + attn_mask
    sees_nothing = (scores == -math.inf).all(-1, keepdim=True)  # Such a query gets zeros, not NaN.
    weights = scores.masked_fill(sees_nothing, 0).softmax(-1).masked_fill(sees_nothing, 0)
    return F.dropout(weights, dropout_p) @ value


mT = property(lambda self: self.transpose(-2, -1))
mH = property(lambda self: self.transpose(-2, -1).conj())
