"""Neighbours, samples and voxels of point clouds, by brute force. A batch vector gives each point's cloud."""

from __future__ import annotations

import math
from typing import Any, Iterator

import torch
from torch import Tensor

__all__ = ["fps", "grid_cluster", "knn", "knn_graph", "nearest", "radius", "radius_graph"]

#: How many distances are held at once.
_CHUNK = 1 << 22


def _as_rows(points: Tensor) -> Tensor:
    points = points.detach()
    points = points.unsqueeze(1) if points.dim() == 1 else points
    return points if points.dtype == torch.float64 else points.float()


def _clouds(points: Tensor, batch: Tensor | None) -> dict[int, range]:
    if batch is None:
        return {0: range(len(points))} if len(points) else {}
    assert batch.numel() == len(points), "there is one batch entry for each point"
    if (batch[1:] < batch[:-1]).any():
        raise ValueError("the batch vector is not sorted")
    numbers, counts = batch.unique_consecutive(return_counts=True)
    ends = counts.cumsum(0).tolist()
    return {number: range(end - count, end) for number, count, end in zip(numbers.tolist(), counts.tolist(), ends)}


def _distances(x: Tensor, y: Tensor, batch_x: Any, batch_y: Any) -> Iterator[tuple[Tensor, int, int]]:
    """From some points of y to those of x in the same cloud; and the index of the first of either."""
    x, y = _as_rows(x), _as_rows(y)
    clouds = _clouds(x, batch_x)
    for number, queries in _clouds(y, batch_y).items():
        if candidates := clouds.get(number):
            step = max(_CHUNK // len(candidates), 1)
            for first in queries[::step]:
                some_y, some_x = y[first : min(first + step, queries.stop)], x[candidates.start : candidates.stop]
                # The shortcut through a matrix product loses the digits that tell near points apart.
                yield torch.cdist(some_y, some_x, compute_mode="donot_use_mm_for_euclid_dist"), first, candidates.start


def _joined(pairs: list[Tensor], device: Any) -> Tensor:
    return torch.cat([torch.empty(2, 0, dtype=torch.long, device=device), *pairs], 1)


def knn(
    x: Tensor,
    y: Tensor,
    k: int,
    batch_x: Tensor | None = None,
    batch_y: Tensor | None = None,
    cosine: bool = False,
    num_workers: int = 1,
    batch_size: int | None = None,
) -> Tensor:
    """Pairs of a point of y and one of the k points of x nearest to it, nearest first. `batch_size` is not needed."""
    if cosine:
        x, y = (torch.nn.functional.normalize(_as_rows(points), dim=1) for points in (x, y))
    pairs = []
    for distances, first_y, first_x in _distances(x, y, batch_x, batch_y):
        found = distances.topk(min(k, distances.size(1)), largest=False).indices
        queries = torch.arange(len(found), device=found.device).unsqueeze(1).expand_as(found)
        pairs.append(torch.stack([queries + first_y, found + first_x]).flatten(1))
    return _joined(pairs, x.device)


def radius(
    x: Tensor,
    y: Tensor,
    r: float,
    batch_x: Tensor | None = None,
    batch_y: Tensor | None = None,
    max_num_neighbors: int = 32,
    num_workers: int = 1,
    batch_size: int | None = None,
) -> Tensor:
    """Pairs of a point of y and a point of x nearer than r. Of too many, those with the lowest indices are kept."""
    pairs = []
    for distances, first_y, first_x in _distances(x, y, batch_x, batch_y):
        is_near = distances < r
        queries, found = (is_near & (is_near.cumsum(1) <= max_num_neighbors)).nonzero().t()
        pairs.append(torch.stack([queries + first_y, found + first_x]))
    return _joined(pairs, x.device)


def _as_graph(pairs: Tensor, loop: bool, flow: str) -> Tensor:
    assert flow in ("source_to_target", "target_to_source"), f"unknown flow {flow!r}"
    pairs = pairs if loop else pairs[:, pairs[0] != pairs[1]]
    return pairs.flip(0) if flow == "source_to_target" else pairs


def knn_graph(
    x: Tensor,
    k: int,
    batch: Tensor | None = None,
    loop: bool = False,
    flow: str = "source_to_target",
    cosine: bool = False,
    num_workers: int = 1,
    batch_size: int | None = None,
) -> Tensor:
    return _as_graph(knn(x, x, k + (not loop), batch, batch, cosine), loop, flow)


def radius_graph(
    x: Tensor,
    r: float,
    batch: Tensor | None = None,
    loop: bool = False,
    max_num_neighbors: int = 32,
    flow: str = "source_to_target",
    num_workers: int = 1,
    batch_size: int | None = None,
) -> Tensor:
    return _as_graph(radius(x, x, r, batch, batch, max_num_neighbors + (not loop)), loop, flow)


def nearest(x: Tensor, y: Tensor, batch_x: Tensor | None = None, batch_y: Tensor | None = None) -> Tensor:
    """For each point of x, the index of the nearest point of y."""
    if _clouds(x, batch_x).keys() != _clouds(y, batch_y).keys():
        raise ValueError("Some batch indices occur in only one of 'batch_x' and 'batch_y'")
    return knn(y, x, 1, batch_y, batch_x)[1]


def fps(
    src: Tensor,
    batch: Tensor | None = None,
    ratio: Any = None,
    random_start: bool = True,
    batch_size: int | None = None,
    ptr: Any = None,
) -> Tensor:
    """Farthest point sampling: in each cloud, the next point is the one farthest from those taken."""
    points = _as_rows(src).flatten(1)
    clouds = _clouds(points, batch) if ptr is None else dict(enumerate(map(range, ptr[:-1], ptr[1:])))
    ratios = torch.as_tensor(0.5 if ratio is None else ratio, dtype=points.dtype, device="cpu").flatten()
    taken = [torch.empty(0, dtype=torch.long, device=src.device)]
    for number, members in clouds.items():
        cloud = points[members.start : members.stop]
        count = math.ceil(len(cloud) * ratios[number if len(ratios) > 1 else 0])
        distances = cloud.new_full([len(cloud)], math.inf)
        last = torch.randint(len(cloud) if random_start and count else 1, [1], device=src.device)
        for _ in range(count):
            taken.append(last + members.start)
            distances = torch.min(distances, (cloud - cloud[last]).square().sum(1))
            last = distances.argmax().view(1)
    return torch.cat(taken)


def grid_cluster(pos: Tensor, size: Tensor, start: Tensor | None = None, end: Tensor | None = None) -> Tensor:
    """The number of each point's voxel. The first coordinate counts fastest."""
    pos = pos.reshape(len(pos), -1)
    start, end = pos.min(0).values if start is None else start, pos.max(0).values if end is None else end
    voxels = ((end - start) / size).long() + 1
    strides = torch.cat([voxels.new_ones(1), voxels.cumprod(0)[:-1]])
    return (((pos - start) / size).long() * strides).sum(1)
