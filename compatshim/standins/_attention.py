"""What the stand-ins for flash-attn and xformers share: torch's attention, in their layout."""

from __future__ import annotations

import torch
from torch import Tensor


def attend(
    q: Tensor, k: Tensor, v: Tensor, bias: Tensor | None, dropout: float, scale: float | None, is_causal: bool = False
) -> Tensor:
    """Takes and returns (batch, position, head, feature). `bias` is added to the scores, unless `is_causal`."""
    q, k, v = (it.transpose(1, 2) for it in (q, k, v))
    options = {} if scale is None else {"scale": scale}
    output = torch.nn.functional.scaled_dot_product_attention(q, k, v, bias, dropout, is_causal, **options)
    return output.transpose(1, 2).contiguous()  # Callers view it.
