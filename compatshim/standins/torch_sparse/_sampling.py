"""Neighbour sampling and random walks, for PyG's loaders. Draws come from torch's generator."""

from __future__ import annotations

from typing import Mapping, Sequence

import torch
from torch import Tensor

from ._matrix import Matrix
from ._ranges import places_in, positions_in, stable_order
from ._structure import with_entries

METHODS = "random_walk", "saint_subgraph", "sample", "sample_adj"


def draw_positions(pointers: Tensor, nodes: Tensor, count: int, replace: bool) -> tuple[Tensor, Tensor]:
    """Like `positions_in`, but `count` of them for each node that has any. A negative count takes all."""
    if replace and count >= 0:
        degrees = pointers[nodes + 1] - pointers[nodes]
        place = degrees.nonzero().flatten().repeat_interleave(count)
        return place, pointers[nodes[place]] + _below(degrees[place])
    place, positions = positions_in(pointers, nodes)
    if count < 0:
        return place, positions
    shuffled = torch.randperm(place.numel(), device=place.device)
    shuffled = shuffled[stable_order(place[shuffled])]
    is_kept = positions[shuffled] - pointers[nodes[place]] < count
    return place[is_kept], positions[is_kept]


def _below(limits: Tensor) -> Tensor:
    return (torch.rand(limits.shape, dtype=torch.float64, device="cpu") * limits.cpu()).long().to(limits.device)


def _add_nodes(known: Tensor, reached: Tensor) -> tuple[Tensor, Tensor]:
    """The known nodes and then the new ones, in the order of their first visit; and each reached node's place."""
    new = reached[places_in(known, reached) < 0]
    nodes = torch.cat([known, new[places_in(new, new) == torch.arange(new.numel(), device=new.device)]])
    return nodes, places_in(nodes, reached)


def _edges_among(pointers: Tensor, index: Tensor, owners: Tensor, others: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """For each edge between the two sets: its places in `owners` and in `others`, and its position."""
    place, positions = positions_in(pointers, owners)
    other_place = places_in(others, index[positions])
    is_inside = other_place >= 0
    return place[is_inside], other_place[is_inside], positions[is_inside]


def sample(src: Matrix, num_neighbors: int, subset: Tensor | None = None) -> Tensor:
    nodes = slice(None) if subset is None else subset
    starts, degrees = src.storage.rowptr()[:-1][nodes], src.storage.rowcount()[nodes]
    return src.storage.col()[starts.unsqueeze(1) + _below(degrees.unsqueeze(1).expand(-1, num_neighbors))]


def sample_adj(src: Matrix, subset: Tensor, num_neighbors: int, replace: bool = False) -> tuple[Matrix, Tensor]:
    place, picked = draw_positions(src.storage.rowptr(), subset, num_neighbors, replace)
    nodes, col = _add_nodes(subset, src.storage.col()[picked])
    return with_entries(src, place, col, picked, (subset.numel(), nodes.numel())), nodes


def saint_subgraph(src: Matrix, node_idx: Tensor) -> tuple[Matrix, Tensor]:
    row, col, picked = _edges_among(src.storage.rowptr(), src.storage.col(), node_idx, node_idx)
    value, size = src.storage.value(), node_idx.numel()
    # Left in this order even if `node_idx` is not sorted, so that the entries and `picked` correspond.
    return type(src)(row, None, col, None if value is None else value[picked], (size, size), is_sorted=True), picked


def random_step(rowptr: Tensor, col: Tensor, nodes: Tensor) -> tuple[Tensor, Tensor]:
    """A neighbour of each node, and the edge to it. A node without any stays, and its edge is -1."""
    place, picked = draw_positions(rowptr, nodes, 1, replace=True)
    return nodes.index_put((place,), col[picked]), torch.full_like(nodes, -1).index_put((place,), picked)


def random_walk(src: Matrix, start: Tensor, walk_length: int) -> Tensor:
    walk = [start]
    for _ in range(walk_length):
        walk.append(random_step(src.storage.rowptr(), src.storage.col(), walk[-1])[0])
    return torch.stack(walk, 1)


def neighbor_sample(
    colptr: Tensor, row: Tensor, input_node: Tensor, num_neighbors: Sequence[int], replace: bool, directed: bool
) -> tuple[Tensor, ...]:
    """The nodes; and each edge's source and destination among them, and its position in `row`."""
    key, hops = "n__to__n", len(num_neighbors)
    sampled = hetero_neighbor_sample(
        ["n"],
        [("n", "to", "n")],
        {key: colptr},
        {key: row},
        {"n": input_node},
        {key: num_neighbors},
        hops,
        replace,
        directed,
    )
    return tuple(only for by_type in sampled for only in by_type.values())


def hetero_neighbor_sample(
    node_types: Sequence[str],
    edge_types: Sequence[Sequence[str]],
    colptr_dict: Mapping[str, Tensor],
    row_dict: Mapping[str, Tensor],
    input_node_dict: Mapping[str, Tensor],
    num_neighbors_dict: Mapping[str, Sequence[int]],
    num_hops: int,
    replace: bool,
    directed: bool,
) -> tuple[dict[str, Tensor], ...]:
    """As `neighbor_sample`, by type. An edge type's key is "source__relation__destination"."""
    none = torch.empty(0, dtype=torch.long, device="cpu")
    ends = {"__".join(edge_type): (edge_type[0], edge_type[2]) for edge_type in edge_types}
    nodes = {node_type: input_node_dict.get(node_type, none) for node_type in node_types}
    edges = {key: [(none, none, none)] for key in colptr_dict}
    done = dict.fromkeys(node_types, 0)
    for hop in range(num_hops):
        frontier = {node_type: nodes[node_type][done[node_type] :] for node_type in node_types}
        for key in sorted(num_neighbors_dict):
            source, destination = ends[key]
            count = num_neighbors_dict[key][hop]
            place, picked = draw_positions(colptr_dict[key], frontier[destination], count, replace)
            nodes[source], source_place = _add_nodes(nodes[source], row_dict[key][picked])
            edges[key].append((place + done[destination], source_place, picked))
        done = {node_type: done[node_type] + frontier[node_type].numel() for node_type in node_types}
    if not directed:
        for key in edges:
            source, destination = ends[key]
            edges[key] = [_edges_among(colptr_dict[key], row_dict[key], nodes[destination], nodes[source])]
    cols, rows, positions = ({key: torch.cat([it[part] for it in edges[key]]) for key in edges} for part in range(3))
    return nodes, rows, cols, positions
