from __future__ import annotations

from compatshim import Patch
from compatshim.kit import beside, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def filter_adj(edge_index: Any, edge_attr: Any, perm: Any, num_nodes: int | None = None) -> Any:
    """Its successor has another parameter in the fourth place."""
    successor = resolve("torch_geometric.nn.pool.connect.filter_edges:filter_adj")
    return successor(edge_index, edge_attr, perm, num_nodes=num_nodes)


def reproduce() -> None:
    torch, pooling = resolve("torch"), resolve("torch_geometric.nn.pool.topk_pool")
    edges, _ = pooling.filter_adj(torch.tensor([[0, 1], [1, 2]]), None, torch.tensor([2, 1]), 3)
    assert edges.tolist() == [[1], [0]]


PATCH = Patch(
    "torch_geometric.filter_adj",
    fault="PyG 2.4 moved `filter_adj` out of `topk_pool`, where home-made pooling layers import it, and changed it.",
    fix="Supplies it with its old parameters.",
    remedy="Import it from `torch_geometric.nn.pool.connect.filter_edges`, and pass `num_nodes` by keyword.",
    link="https://github.com/pyg-team/pytorch_geometric/releases/tag/2.4.0",
    releases=">=2.4",
    rows=beside(__file__),
    reproducer=reproduce,
)
