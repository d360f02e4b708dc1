from __future__ import annotations

from importlib import import_module
from typing import Any

from compatshim import Changes, Patch, Unavailable

from ._cast import Cast, graph_classes

# Lightning ships the same plugin under each of these names.
PACKAGES = ["lightning.fabric", "lightning.pytorch", "lightning_fabric", "pytorch_lightning"]


def each_graph(data: Any, function: Any) -> Any:
    from lightning_utilities.core.apply_func import apply_to_collection

    return apply_to_collection(data, graph_classes(), function)


def holds_a_graph(plugin: Any, data: Any) -> bool:
    graphs: list[Any] = []
    each_graph(data, graphs.append)
    return bool(graphs)


def convert_graphs_too(stock: Any, plugin: Any, data: Any) -> Any:
    cast = Cast(graph_classes(), None, plugin._desired_input_dtype, {})
    return stock(plugin, each_graph(data, cast.value))


def apply(changes: Changes, torch_geometric: Any) -> None:
    def mend(half: Any) -> None:
        changes.wrap(half.HalfPrecision, "convert_input", when=holds_a_graph, fix=convert_graphs_too)

    for package in PACKAGES:
        changes.after_import(f"{package}.plugins.precision.half", mend)


def reproduce() -> None:
    import torch
    from torch_geometric.data import Data

    for package in PACKAGES:
        try:
            plugin = import_module(f"{package}.plugins.precision.half").HalfPrecision("bf16-true")
        except ModuleNotFoundError:
            continue
        (graph,) = plugin.convert_input((Data(x=torch.ones(2, 1), edge_index=torch.tensor([[0], [1]])),))
        assert (graph.x.dtype, graph.edge_index.dtype) == (torch.bfloat16, torch.int64)
        return
    raise Unavailable("Lightning 2.1 or later is not installed")


PATCH = Patch(
    "torch_geometric.lightning_precision",
    fault='Under Lightning\'s "bf16-true" and "16-true", the model and tensor inputs are cast, but a graph is not.',
    fix="Casts the floating tensors of a copy of each graph. Opt-in, because that also rounds positions and targets "
    "that a working model reads in float32.",
    remedy="Cast the graph's features in `forward`.",
    link="https://lightning.ai/docs/fabric/stable/fundamentals/precision.html",
    symptoms=[r"(?s)lightning.*torch_geometric.*(must have the same dtype|expected scalar type|same dtype)"],
    releases=">=2.0",
    opt_in=True,
    apply=apply,
    reproducer=reproduce,
)
