"""The order in which torch's first sort, a quicksort after Sedgewick (1978), left equal values."""

from __future__ import annotations

from itertools import accumulate
from typing import Any

import torch

#: A range of at most this many values was left to a final pass, which was stable.
SHORT_RANGE = 10


def old_order(input: Any, dim: int, descending: bool) -> Any:
    """Return the indices that sorted the tensor along that dimension."""
    rows = input.detach().transpose(dim, -1)
    values, order = rows.reshape(-1, rows.size(-1)).sort(dim=-1, descending=descending, stable=True)
    earlier, later = values[:, :-1], values[:, 1:]
    is_tied = (earlier == later) | ((earlier != earlier) & (later != later))
    for row in is_tied.any(1).nonzero().flatten().tolist():
        order[row] = torch.tensor(_reordered(order[row].tolist(), is_tied[row].tolist()))
    return order.reshape(rows.shape).transpose(dim, -1).contiguous()


def _reordered(stable_order: list[int], is_tied: list[bool]) -> list[int]:
    """Return one row's old order. `is_tied[i]` says whether sorted value i equals the next."""
    ties_before = [0, *accumulate(is_tied)]
    ranks = [0] * len(stable_order)
    for place, index in enumerate(stable_order):
        ranks[index] = place - ties_before[place]
    order = list(range(len(ranks)))
    ranges = [(0, len(order) - 1)]
    while ranges:
        low, high = ranges.pop()
        if high - low >= SHORT_RANGE and ties_before[high] > ties_before[low]:  # Without ties there is one order.
            pivot_place, right_start = _partition(order, ranks, low, high)
            ranges += [(low, pivot_place - 1), (right_start, high)]
    return sorted(order, key=ranks.__getitem__)


def _partition(order: list[int], ranks: list[int], low: int, high: int) -> tuple[int, int]:
    """Split a range around the median of three values. Return the pivot's place and where the right part starts."""
    middle = (low + high) // 2
    order[middle], order[low + 1] = order[low + 1], order[middle]
    for first, second in (low + 1, high), (low, high), (low + 1, low):
        if ranks[order[first]] > ranks[order[second]]:
            order[first], order[second] = order[second], order[first]
    pivot, left, right = ranks[order[low]], low + 2, high - 1
    while True:
        while ranks[order[left]] < pivot:
            left += 1
        while ranks[order[right]] > pivot:
            right -= 1
        if right < left:
            break
        order[left], order[right] = order[right], order[left]
        left, right = left + 1, right - 1
    order[low], order[right] = order[right], order[low]
    return right, left
