from __future__ import annotations

from compatshim import Patch
from compatshim.kit import beside, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def scatter_(name: str, src: Any, index: Any, dim: int = 0, dim_size: int | None = None) -> Any:
    """It took an extreme beyond 10,000 for the mark of an empty group."""
    out = resolve("torch_geometric.utils:scatter")(src, index, dim, dim_size, "sum" if name == "add" else name)
    return out.masked_fill(out < -10000 if name == "max" else out > 10000, 0) if name in ("max", "min") else out


def accuracy(pred: Any, target: Any) -> float:
    return int((pred == target).sum()) / target.numel()


def reproduce() -> None:
    assert resolve("torch_geometric.nn.acts").swish(resolve("torch").zeros(1)).tolist() == [0]


PATCH = Patch(
    "torch_geometric.renamed",
    fault="PyG removed `nn.acts`, `utils.scatter_` and `utils.accuracy`, and `add_self_loops(edge_weight=)`.",
    fix="Leads each to its successor, or rebuilds it.",
    remedy="Use `F.silu`, `utils.scatter` and `edge_attr=`.",
    link="https://github.com/pyg-team/pytorch_geometric/blob/master/CHANGELOG.md",
    releases=">=2.3",
    rows=beside(__file__),
    reproducer=reproduce,
)
