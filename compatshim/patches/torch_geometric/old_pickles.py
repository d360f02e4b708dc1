from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch

from ._cast import graph_classes

#: PyG 1.x always had these in a Data's or a TemporalData's __dict__, if only as None.
OLD_FIELDS = "edge_index", "src"


def has_old_layout(graph: Any, *_: Any) -> bool:
    fields = graph.__dict__
    return "_store" not in fields and any(name in fields for name in OLD_FIELDS)


def migrate(graph: Any, base: Any) -> None:
    fields = dict(vars(graph))
    vars(graph).clear()
    base.__init__(graph)
    node_count = fields.pop("__num_nodes__", None)
    for name, value in fields.items():
        setattr(graph._store, name, value)
    if isinstance(node_count, list):  # An InMemoryDataset's collated graph has one count for each graph.
        graph._store._num_nodes, node_count = node_count, sum(node_count)
    graph._store["num_nodes"] = node_count


def apply(changes: Changes, torch_geometric: Any) -> None:
    # At first use, not on loading: the known workaround `Data(**old.__dict__)` needs the old layout intact.
    def mend(base: type) -> None:
        def migrate_first(stock: Any, graph: Any, *args: Any) -> Any:
            migrate(graph, base)
            return vars(graph)[args[0]] if args and args[0] in vars(graph) else stock(graph, *args)

        for method in "__getattr__", "__copy__":
            changes.wrap(base, method, when=has_old_layout, fix=migrate_first)

    for base in graph_classes():
        if base.__name__ in ("Data", "TemporalData") and "__getattr__" in vars(base):
            mend(base)


def reproduce() -> None:
    import torch
    from torch_geometric.data import Batch, Data

    graph = Data.__new__(Data)  # What unpickling a PyG 1.x graph does.
    vars(graph).update(x=None, edge_index=torch.tensor([[0], [1]]), y=torch.tensor([1.5]), __num_nodes__=5)
    assert graph.x is None and graph.y.tolist() == [1.5] and graph.num_nodes == 5
    assert Batch.from_data_list([graph, graph]).edge_index.tolist() == [[0, 5], [1, 6]]


PATCH = Patch(
    "torch_geometric.old_pickles",
    fault="A Data or TemporalData pickled by PyG 1.x, as in a processed dataset, raises on PyG 2 when it is used.",
    fix="Moves its fields and its node count into PyG 2's storage at first use. A pickled Batch is not covered.",
    remedy="Process the dataset again, or convert with `Data(**old.__dict__)`.",
    link="https://github.com/pyg-team/pytorch_geometric/releases/tag/2.0.0",
    symptoms=[r"The 'data' object was created by an older version of PyG"],
    releases=">=2.0",
    apply=apply,
    reproducer=reproduce,
)
