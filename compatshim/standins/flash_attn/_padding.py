"""Between padded batches and sequences that lie end to end."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from compatshim.era.under_an_era import era_ends_before

__all__ = ["index_first_axis", "index_put_first_axis", "pad_input", "unpad_input"]

#: Since release 2.7, `unpad_input` returns the lengths too.
_WITH_LENGTHS = "2024-11-13"


def index_first_axis(input: Tensor, indices: Tensor) -> Tensor:
    return input[indices]


def index_put_first_axis(values: Tensor, indices: Tensor, first_axis_dim: int) -> Tensor:
    return values.new_zeros(first_axis_dim, *values.shape[1:]).index_put((indices,), values)


def unpad_input(hidden_states: Tensor, attention_mask: Tensor) -> tuple[Any, ...]:
    """Returns the unmasked rows, their places, where each sequence starts, and the greatest length."""
    lengths = attention_mask.sum(-1, dtype=torch.int32)
    places = attention_mask.flatten().nonzero().flatten()
    starts = torch.cat([lengths.new_zeros(1), lengths.cumsum(0, dtype=torch.int32)])
    results = hidden_states.flatten(0, 1)[places], places, starts, int(lengths.max())
    return results if era_ends_before(_WITH_LENGTHS) else (*results, lengths)


def pad_input(hidden_states: Tensor, indices: Tensor, batch: int, seqlen: int) -> Tensor:
    return index_put_first_axis(hidden_states, indices, batch * seqlen).view(batch, seqlen, *hidden_states.shape[1:])
