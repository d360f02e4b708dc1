"""Matching and random walks on a graph. Draws come from torch's generator."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from ..torch_sparse._ranges import ind2ptr, ptr2ind, stable_order
from ..torch_sparse._sampling import random_step

__all__ = ["graclus_cluster", "random_walk"]


def graclus_cluster(row: Tensor, col: Tensor, weight: Tensor | None = None, num_nodes: int | None = None) -> Tensor:
    """In random order, pairs each free node with its heaviest free neighbour. A pair's label is its lower index."""
    num_nodes = int(torch.cat([row, col]).max()) + 1 if num_nodes is None else num_nodes
    preferred = torch.randperm(row.numel(), device=row.device) if weight is None else weight.argsort(descending=True)
    order = preferred[stable_order(row[preferred])]
    pointers, neighbours = ind2ptr(row[order], num_nodes).tolist(), col[order].tolist()
    labels = [-1] * num_nodes
    for node in torch.randperm(num_nodes).tolist():
        if labels[node] < 0:
            free = (it for it in neighbours[pointers[node] : pointers[node + 1]] if labels[it] < 0 and it != node)
            partner = next(free, node)
            labels[node] = labels[partner] = min(node, partner)
    return row.new_tensor(labels)


def random_walk(
    row: Tensor,
    col: Tensor,
    start: Tensor,
    walk_length: int,
    p: float = 1,
    q: float = 1,
    coalesced: bool = True,
    num_nodes: int | None = None,
    return_edge_indices: bool = False,
) -> Any:
    num_nodes = int(torch.cat([row, col, start]).max()) + 1 if num_nodes is None else num_nodes
    if coalesced:
        order = stable_order(row * num_nodes + col)
        row, col = row[order], col[order]
    nodes, edges = walk(ind2ptr(row, num_nodes), col, start, walk_length, p, q)
    return (nodes, edges) if return_edge_indices else nodes


def walk(rowptr: Tensor, col: Tensor, start: Tensor, walk_length: int, p: float, q: float) -> tuple[Tensor, Tensor]:
    """node2vec's walks, and their edges. A step back weighs 1/p, one beside the node before 1, and any other 1/q."""
    size, is_biased = rowptr.numel() - 1, p != 1 or q != 1
    all_edges = (ptr2ind(rowptr, col.numel()) * size + col).sort().values if is_biased else col
    nodes, edges = start.new_empty(len(start), walk_length + 1), start.new_empty(len(start), walk_length)
    nodes[:, 0] = start
    for step in range(walk_length):
        waiting = torch.arange(len(start), device=start.device)
        while waiting.numel():  # Each proposes a neighbour until one is accepted.
            here = nodes[waiting, step]
            proposed, edge = random_step(rowptr, col, here)
            nodes[waiting, step + 1], edges[waiting, step] = proposed, edge
            if not (is_biased and step and col.numel()):
                break
            before = nodes[waiting, step - 1]
            link = proposed * size + before
            is_beside = all_edges[torch.searchsorted(all_edges, link).clamp(max=col.numel() - 1)] == link
            weights = torch.full(link.shape, 1 / q, device=link.device)
            weights = weights.masked_fill(is_beside, 1).masked_fill(proposed == before, 1 / p)
            has_a_choice = rowptr[here + 1] - rowptr[here] > 1
            waiting = waiting[has_a_choice & (torch.rand_like(weights) * max(1 / p, 1, 1 / q) >= weights)]
    return nodes, edges
