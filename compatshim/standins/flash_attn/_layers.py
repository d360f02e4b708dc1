"""The layers of release 1."""

from __future__ import annotations

from typing import Any

from torch import Tensor, nn

from ._functions import flash_attn_qkvpacked_func, flash_attn_unpadded_qkvpacked_func
from ._padding import pad_input, unpad_input

__all__ = ["FlashAttention", "FlashMHA"]


class FlashAttention(nn.Module):
    def __init__(
        self, softmax_scale: float | None = None, attention_dropout: float = 0.0, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__()
        self.softmax_scale, self.dropout_p = softmax_scale, attention_dropout

    def forward(
        self,
        qkv: Tensor,
        key_padding_mask: Tensor | None = None,
        causal: bool = False,
        cu_seqlens: Tensor | None = None,
        max_s: int | None = None,
        need_weights: bool = False,
    ) -> tuple[Tensor, None]:
        assert not need_weights, "flash attention gives no weights"
        options = self.dropout_p if self.training else 0.0, self.softmax_scale, causal
        if cu_seqlens is not None:
            return flash_attn_unpadded_qkvpacked_func(qkv, cu_seqlens, max_s, *options), None
        if key_padding_mask is None:
            return flash_attn_qkvpacked_func(qkv, *options), None
        rows, places, starts, longest = unpad_input(qkv, key_padding_mask)[:4]
        output = flash_attn_unpadded_qkvpacked_func(rows, starts, longest, *options)
        return pad_input(output, places, qkv.size(0), qkv.size(1)), None


class FlashMHA(nn.Module):
    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        bias: bool = True,
        batch_first: bool = True,
        attention_dropout: float = 0.0,
        causal: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        assert batch_first and embed_dim % num_heads == 0, "the batch comes first, and the heads share the features"
        super().__init__()
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.causal = causal
        self.Wqkv = nn.Linear(embed_dim, 3 * embed_dim, bias, device, dtype)
        self.inner_attn = FlashAttention(attention_dropout=attention_dropout)
        self.out_proj = nn.Linear(embed_dim, embed_dim, bias, device, dtype)

    def forward(
        self, x: Tensor, key_padding_mask: Tensor | None = None, need_weights: bool = False
    ) -> tuple[Tensor, None]:
        qkv = self.Wqkv(x).view(*x.shape[:2], 3, self.num_heads, self.head_dim)
        context, _ = self.inner_attn(qkv, key_padding_mask, self.causal, need_weights=need_weights)
        return self.out_proj(context.flatten(2)), None
