"""Masks that are described rather than stored."""

from __future__ import annotations

import itertools
import math
from typing import Any, Sequence

import torch
from torch import Tensor

__all__ = [
    "AttentionBias",
    "BlockDiagonalCausalMask",
    "BlockDiagonalMask",
    "LowerTriangularMask",
    "LowerTriangularMaskWithTensorBias",
]


class AttentionBias:
    def materialize(self, shape: Sequence[int], dtype: Any = torch.float32, device: Any = "cpu") -> Tensor:
        """Returns what is added to the scores."""
        raise NotImplementedError


class LowerTriangularMask(AttentionBias):
    def __init__(self, *_: Any, **__: Any) -> None:
        """The first releases took a size, a dtype and a device."""

    def materialize(self, shape: Sequence[int], dtype: Any = torch.float32, device: Any = "cpu") -> Tensor:
        return torch.full(tuple(shape), -math.inf, device=device).triu(1).to(dtype)

    def add_bias(self, bias: Tensor) -> LowerTriangularMaskWithTensorBias:
        return LowerTriangularMaskWithTensorBias(bias)


class LowerTriangularMaskWithTensorBias(LowerTriangularMask):
    def __init__(self, bias: Tensor) -> None:
        self._bias = bias

    def materialize(self, shape: Sequence[int], dtype: Any = torch.float32, device: Any = "cpu") -> Tensor:
        return super().materialize(shape, dtype, device) + self._bias


class BlockDiagonalMask(AttentionBias):
    """For sequences that lie end to end, each of which attends only to itself."""

    is_causal = False

    def __init__(self, query_lengths: Sequence[int], key_lengths: Sequence[int], batch_sizes: Any = None) -> None:
        assert len(query_lengths) == len(key_lengths), "there are as many sequences of keys as of queries"
        self.query_lengths, self.key_lengths = list(query_lengths), list(key_lengths)
        #: How many sequences each of the joined tensors had. DINOv2 sets it by this name.
        self._batch_sizes = batch_sizes

    @classmethod
    def from_seqlens(cls, q_seqlen: Sequence[int], kv_seqlen: Sequence[int] | None = None) -> Any:
        return cls(q_seqlen, q_seqlen if kv_seqlen is None else kv_seqlen)

    @classmethod
    def from_tensor_list(cls, tensors: Sequence[Tensor]) -> tuple[Any, Tensor]:
        return cls(_lengths(tensors), _lengths(tensors), [len(it) for it in tensors]), _joined(tensors)

    @classmethod
    def from_tensor_lists_qkv(cls, tensors_q: Any, tensors_k: Any, tensors_v: Any = None) -> tuple[Any, ...]:
        mask = cls(_lengths(tensors_q), _lengths(tensors_k), [len(it) for it in tensors_q])
        return mask, _joined(tensors_q), _joined(tensors_k), None if tensors_v is None else _joined(tensors_v)

    def make_causal(self) -> BlockDiagonalCausalMask:
        return BlockDiagonalCausalMask(self.query_lengths, self.key_lengths, self._batch_sizes)

    def materialize(self, shape: Sequence[int], dtype: Any = torch.float32, device: Any = "cpu") -> Tensor:
        blocks = [torch.ones(size, device=device) for size in zip(self.query_lengths, self.key_lengths)]
        is_seen = torch.block_diag(*(block.tril() if self.is_causal else block for block in blocks))
        return is_seen.log().to(dtype).expand(tuple(shape))

    def split(self, tensor: Tensor) -> list[Tensor]:
        return self._split(tensor, self.query_lengths)

    split_queries = split

    def split_kv(self, tensor: Tensor) -> list[Tensor]:
        return self._split(tensor, self.key_lengths)

    def _split(self, tensor: Tensor, lengths: list[int]) -> list[Tensor]:
        counts, remaining = self._batch_sizes or [1] * len(lengths), iter(lengths)
        parts = tensor.split([sum(itertools.islice(remaining, count)) for count in counts], 1)
        return [part.reshape(count, -1, *part.shape[2:]) for count, part in zip(counts, parts)]


class BlockDiagonalCausalMask(BlockDiagonalMask):
    is_causal = True


def _lengths(batches: Sequence[Tensor]) -> list[int]:
    return [batch.size(1) for batch in batches for _ in range(len(batch))]


def _joined(batches: Sequence[Tensor]) -> Tensor:
    return torch.cat([batch.flatten(0, 1) for batch in batches])[None]
