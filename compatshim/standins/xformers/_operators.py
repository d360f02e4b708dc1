"""Attention and the gated feed-forward layer."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn

from .._attention import attend
from ._masks import AttentionBias, BlockDiagonalMask, LowerTriangularMask

__all__ = ["memory_efficient_attention"]


def memory_efficient_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_bias: Any = None,
    p: float = 0.0,
    scale: float | None = None,
    *,
    op: Any = None,
) -> Tensor:
    """Takes (batch, position, feature), with one or two axes of heads before the last, or none."""
    if not query.dim() == key.dim() == value.dim() or query.dim() not in (3, 4, 5):
        raise ValueError(f"query, key and value need 3, 4 or 5 dimensions: {query.shape}, {key.shape}, {value.shape}")
    q, k, v = (it.reshape(*it.shape[:2], -1, it.size(-1)) for it in (query, key, value))
    if isinstance(attn_bias, BlockDiagonalMask):
        keys = attn_bias.key_lengths
        blocks = zip(q.split(attn_bias.query_lengths, 1), k.split(keys, 1), v.split(keys, 1))
        output = torch.cat([attend(*block, None, p, scale, attn_bias.is_causal) for block in blocks], 1)
    elif attn_bias is None or type(attn_bias) is LowerTriangularMask:
        output = attend(q, k, v, None, p, scale, is_causal=attn_bias is not None)
    else:
        shape = len(query), *query.shape[2:-1], query.size(1), key.size(1)
        bias = attn_bias.materialize(shape, q.dtype, q.device) if isinstance(attn_bias, AttentionBias) else attn_bias
        if not bias.is_floating_point():  # torch would take it for a mask.
            raise ValueError(f"attn_bias is added to the scores, so it cannot be of {bias.dtype}")
        output = attend(q, k, v, bias.reshape(len(q), q.size(2), *shape[-2:]), p, scale)
    return output.view(*query.shape[:-1], value.size(-1))


def unbind(x: Tensor, dim: int) -> tuple[Tensor, ...]:
    return tuple(x.unbind(dim))


class SwiGLU(nn.Module):
    def __init__(
        self,
        in_features: int,
        hidden_features: int,
        out_features: int | None = None,
        bias: bool = True,
        *,
        _pack_weights: bool = True,
    ) -> None:
        super().__init__()
        self.in_features, self.hidden_features = in_features, hidden_features or in_features
        self.out_features = out_features or in_features
        self.w12 = nn.Linear(in_features, 2 * self.hidden_features, bias) if _pack_weights else None
        if not _pack_weights:
            self.w1, self.w2 = (nn.Linear(in_features, self.hidden_features, bias) for _ in range(2))
        self.w3 = nn.Linear(self.hidden_features, self.out_features, bias)

    def forward(self, x: Tensor) -> Tensor:
        gate, value = (self.w1(x), self.w2(x)) if self.w12 is None else self.w12(x).chunk(2, -1)
        return self.w3(nn.functional.silu(gate) * value)
