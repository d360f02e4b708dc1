"""The attention functions. Options after `window_size` changed places between releases, and are taken by name only."""

from __future__ import annotations

import math
from typing import Any

import torch
from torch import Tensor

from compatshim.era.under_an_era import era_ends_before

from .._attention import attend

__all__ = [
    "flash_attn_func",
    "flash_attn_kvpacked_func",
    "flash_attn_qkvpacked_func",
    "flash_attn_unpadded_func",
    "flash_attn_unpadded_kvpacked_func",
    "flash_attn_unpadded_qkvpacked_func",
    "flash_attn_varlen_func",
    "flash_attn_varlen_kvpacked_func",
    "flash_attn_varlen_qkvpacked_func",
]

#: Since release 2.1, the last query lines up with the last key. Before, the first lined up with the first.
_ALIGNED_AT_THE_END = "2023-08-25"


def _attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    dropout_p: float = 0.0,
    softmax_scale: float | None = None,
    causal: bool = False,
    window_size: Any = (-1, -1),
    *,
    softcap: float = 0.0,
    alibi_slopes: Tensor | None = None,
    deterministic: bool = False,
    return_attn_probs: bool = False,
    block_table: Tensor | None = None,
    from_start: bool = False,
) -> Tensor:
    if return_attn_probs or block_table is not None:
        raise NotImplementedError("compatshim's stand-in for flash_attn has no return_attn_probs or block_table")
    # Without a GPU, autocast may be off, and the program then runs in float32.
    if q.is_cuda and q.dtype not in (torch.float16, torch.bfloat16):
        raise RuntimeError(f"flash_attn takes float16 and bfloat16, and not {q.dtype}")
    if k.size(2) != q.size(2):
        k, v = (it.repeat_interleave(q.size(2) // k.size(2), 2) for it in (k, v))
    queries, keys = q.size(1), k.size(1)
    shift = 0 if from_start or era_ends_before(_ALIGNED_AT_THE_END) else keys - queries
    before, after = window_size
    if (before, after) == (-1, -1) and alibi_slopes is None and not softcap and (shift == 0 or not causal):
        return attend(q, k, v, None, dropout_p, softmax_scale, causal)

    ahead = torch.arange(keys, device=q.device) - torch.arange(queries, device=q.device)[:, None] - shift
    after = 0 if causal else after
    is_hidden = (ahead < (-before if before >= 0 else -math.inf)) | (ahead > (after if after >= 0 else math.inf))
    sees_nothing = is_hidden.all(1, keepdim=True)
    bias = torch.zeros(queries, keys, device=q.device).masked_fill(is_hidden & ~sees_nothing, -math.inf)
    if alibi_slopes is not None:
        bias = bias - alibi_slopes[..., None, None] * ahead.abs()
    if softcap or alibi_slopes is not None:
        output = _in_float32(q, k, v, bias, dropout_p, softmax_scale, softcap)
    else:
        output = attend(q, k, v, bias.to(q.dtype), dropout_p, softmax_scale)
    return output.masked_fill(sees_nothing[:, :, None], 0)


def _in_float32(
    q: Tensor, k: Tensor, v: Tensor, bias: Tensor, dropout: float, scale: float | None, softcap: float
) -> Tensor:
    """torch's attention has no cap on the scores, and would round the bias to 16 bits."""
    scores = torch.einsum("bqhd,bkhd->bhqk", q.float(), k.float()) * (q.size(-1) ** -0.5 if scale is None else scale)
    if softcap:
        scores = softcap * torch.tanh(scores / softcap)
    weights = torch.nn.functional.dropout((scores + bias).softmax(-1), dropout)
    return torch.einsum("bhqk,bkhd->bqhd", weights, v.float()).to(q.dtype).contiguous()


def flash_attn_func(q: Tensor, k: Tensor, v: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    return _attention(q, k, v, *args, **kwargs)


def flash_attn_kvpacked_func(q: Tensor, kv: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    return _attention(q, kv[:, :, 0], kv[:, :, 1], *args, **kwargs)


def flash_attn_qkvpacked_func(qkv: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    return _attention(qkv[:, :, 0], qkv[:, :, 1], qkv[:, :, 2], *args, **kwargs)


def flash_attn_varlen_func(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    cu_seqlens_q: Tensor,
    cu_seqlens_k: Tensor,
    max_seqlen_q: int,
    max_seqlen_k: int,
    *args: Any,
    alibi_slopes: Tensor | None = None,
    **kwargs: Any,
) -> Tensor:
    """Attends within each of the sequences that lie end to end, one sequence at a time."""
    sequences = zip(_split(q, cu_seqlens_q), _split(k, cu_seqlens_k), _split(v, cu_seqlens_k))
    outputs = []
    for number, (queries, keys, values) in enumerate(sequences):
        slopes = alibi_slopes[number] if alibi_slopes is not None and alibi_slopes.dim() == 2 else alibi_slopes
        if len(queries) and len(keys):
            outputs.append(_attention(queries[None], keys[None], values[None], *args, alibi_slopes=slopes, **kwargs)[0])
        else:
            outputs.append(torch.zeros_like(queries))
    outputs.append(torch.zeros_like(q[sum(map(len, outputs)) :]))  # Padding after the last sequence.
    return torch.cat(outputs)


def _split(rows: Tensor, starts: Tensor) -> tuple[Tensor, ...]:
    lengths = (starts[1:] - starts[:-1]).tolist()
    return tuple(rows[: sum(lengths)].split(lengths))


def flash_attn_varlen_kvpacked_func(q: Tensor, kv: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    return flash_attn_varlen_func(q, kv[:, 0], kv[:, 1], *args, **kwargs)


def flash_attn_varlen_qkvpacked_func(
    qkv: Tensor, cu_seqlens: Tensor, max_seqlen: int, *args: Any, **kwargs: Any
) -> Tensor:
    q, k, v = qkv.unbind(1)
    return flash_attn_varlen_func(q, k, v, cu_seqlens, cu_seqlens, max_seqlen, max_seqlen, *args, **kwargs)


# The names of release 1.


def flash_attn_unpadded_func(*args: Any, **kwargs: Any) -> Tensor:
    return flash_attn_varlen_func(*args, from_start=True, **kwargs)


def flash_attn_unpadded_kvpacked_func(*args: Any, **kwargs: Any) -> Tensor:
    return flash_attn_varlen_kvpacked_func(*args, from_start=True, **kwargs)


def flash_attn_unpadded_qkvpacked_func(*args: Any, **kwargs: Any) -> Tensor:
    return flash_attn_varlen_qkvpacked_func(*args, from_start=True, **kwargs)
