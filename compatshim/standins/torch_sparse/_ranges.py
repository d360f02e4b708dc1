"""Index arithmetic on compressed rows: row i owns the positions from `pointers[i]` up to `pointers[i + 1]`."""

from __future__ import annotations

import torch
from torch import Tensor


def ind2ptr(ind: Tensor, M: int) -> Tensor:
    """The pointers of a sorted index with `M` rows."""
    return torch.searchsorted(ind.contiguous(), torch.arange(M + 1, device=ind.device))


def ptr2ind(ptr: Tensor, E: int) -> Tensor:
    """The row of each of `E` positions."""
    return torch.searchsorted(ptr.contiguous(), torch.arange(E, device=ptr.device), right=True) - 1


def positions_in(pointers: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
    """For every position that these rows own, in their order: its row's place in `rows`, and the position."""
    starts = pointers[rows]
    counts = pointers[rows + 1] - starts
    place = torch.repeat_interleave(counts) if rows.numel() else rows
    return place, torch.arange(place.numel(), device=rows.device) + (starts - counts.cumsum(0) + counts)[place]


def stable_order(keys: Tensor) -> Tensor:
    if torch.__version__.startswith("1.8."):  # Its sort has no such option, but is stable on the CPU.
        return keys.argsort()
    return keys.sort(stable=True)[1]


def starts_of_runs(sorted_keys: Tensor) -> Tensor:
    """True where a key differs from the one before it."""
    is_start = torch.ones_like(sorted_keys, dtype=torch.bool)
    is_start[1:] = sorted_keys[1:] != sorted_keys[:-1]
    return is_start


def places_in(known: Tensor, wanted: Tensor) -> Tensor:
    """Where each wanted value first stands in `known`, or -1."""
    if not known.numel():
        return torch.full_like(wanted, -1)
    order = stable_order(known)
    place = order[torch.searchsorted(known[order], wanted.contiguous()).clamp(max=known.numel() - 1)]
    return place.masked_fill(known[place] != wanted, -1)
