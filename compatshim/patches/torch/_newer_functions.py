"""Functions that later releases added, on top of what torch 1.8 has."""

from __future__ import annotations

import math
from typing import Any

import torch
import torch.nn.functional as F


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
