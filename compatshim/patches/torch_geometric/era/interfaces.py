"""PyG's interfaces, where the same words now mean something else."""

from __future__ import annotations

import functools
from functools import partial
from typing import Any

from compatshim import Call, Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.old_code import is_old_code
from compatshim.era.rules import OnCall, OnRead

pyg = deferred("torch_geometric", globals())

VARIABLE_ARGUMENTS = 0x04  # inspect.CO_VARARGS


def propagate_to_sources(layer: Any, aggr: str, edge_index: Any, kwargs: Any) -> Any:
    """PyG 1.0 gathered each message at `edge_index[0]`."""
    flow, aggregation = layer.flow, layer.aggr_module
    layer.flow, layer.aggr_module = "target_to_source", pyg.nn.resolver.aggregation_resolver(aggr)
    try:
        return pyg.nn.MessagePassing.propagate(layer, edge_index, **kwargs)
    finally:
        layer.flow, layer.aggr_module = flow, aggregation


def aggregation_first(stock: Any, layer: Any, aggr: Any, edge_index: Any, **kwargs: Any) -> Any:
    return partial(propagate_to_sources, layer, aggr, edge_index, kwargs) if isinstance(aggr, str) else None


def concatenation_dimension(stock: Any, data: Any, key: str, value: Any) -> Any:
    return None if stock else partial(data.__cat_dim__, key, value)


def only_the_edges(stock: Any, edge_index: Any, num_nodes: int | None = None) -> Any:
    return partial(lambda: stock(edge_index, num_nodes=num_nodes)[0]) if not hasattr(num_nodes, "dim") else None


def count_as_third(stock: Any, src: Any, index: Any, num_nodes: Any) -> Any:
    return partial(stock, src, index, num_nodes=num_nodes) if isinstance(num_nodes, int) else None


def weights_by_name(stock: Any, *args: Any, edge_weight: Any, **kwargs: Any) -> Any:
    return partial(stock, *args, edge_attr=edge_weight, **kwargs)


def nodes_first(changes: Changes, pyg: Any) -> None:
    def is_old_layer(layer: Any, *args: Any, **kwargs: Any) -> bool:
        """PyG's own layers are written for today's default, whoever makes them."""
        message = type(layer).message
        return (len(args) > 1 or "node_dim" not in kwargs) and is_old_code(message.__code__)

    def construct(stock: Any, layer: Any, *args: Any, **kwargs: Any) -> None:
        stock(layer, **{"node_dim": 0, **dict(zip(["aggr", "flow", "node_dim"], args)), **kwargs})

    changes.wrap(pyg.nn.MessagePassing, "__init__", when=is_old_layer, fix=construct)


def without_the_store(method: Any) -> Any:
    @functools.wraps(method)
    def with_two_arguments(data: Any, key: str, value: Any, *args: Any, **kwargs: Any) -> Any:
        return method(data, key, value)

    return with_two_arguments


def allow_short_batching_methods(changes: Changes, pyg: Any) -> None:
    def adapt(cls: Any, /, **options: Any) -> None:
        super(pyg.data.Data, cls).__init_subclass__(**options)
        for name in "__inc__", "__cat_dim__":
            code = getattr(vars(cls).get(name), "__code__", None)
            if code and code.co_argcount == 3 and not code.co_flags & VARIABLE_ARGUMENTS and is_old_code(code):
                setattr(cls, name, without_the_store(vars(cls)[name]))
                changes.note_use()

    changes.replace(pyg.data.Data, "__init_subclass__", classmethod(adapt))


def keys_as_a_list(found: Any) -> Any:
    data = getattr(found, "__self__", None)
    return found if data is None else list(dict.fromkeys(key for store in data.stores for key in store))


def reads_keys(node: Any, source: Any) -> bool:
    return source.kind(node) == "Attribute" and node.attr == "keys" and not source.is_called(node)


def passes_the_aggregation(node: Any, source: Any) -> bool:
    return source.matches(node, Call("*.propagate", positional=2)) and "edge" in source.last_name(node.args[1])


LAYER = """
from torch_geometric.nn import MessagePassing
class Layer(MessagePassing):
    def message(self, x_j): return x_j
edges = torch.tensor([[0], [1]])
"""

PATCHES = [
    Behaviour(
        "torch_geometric.era.propagate",
        changed="1.1",
        then="`propagate` takes the aggregation first and sends messages to `edge_index[0]`; `Data` has `cat_dim`.",
        now="`propagate` takes the edges first and sends messages to `edge_index[1]`.",
        example=LAYER + 'Layer().propagate("add", edges, x=torch.tensor([[1.0], [2.0]])).tolist()',
        old_value="[[2.0], [0.0]]",
        remedy='Pass `aggr` and `flow="target_to_source"` to the constructor.',
        rules=[
            OnCall("torch_geometric.nn", "MessagePassing.propagate", aggregation_first),
            OnCall("torch_geometric.data", "Data.cat_dim", concatenation_dimension),
        ],
        finds=[passes_the_aggregation, Call("*.cat_dim")],
        symptoms=[r"`MessagePassing.propagate` only supports integer tensors"],
    ),
    Behaviour(
        "torch_geometric.era.self_loops_result",
        changed="1.2.1",
        changes_values=True,
        then="`add_self_loops(edge_index, num_nodes)` returns the edges.",
        now="`add_self_loops` takes and returns the edges' attributes too.",
        example="from torch_geometric.utils import add_self_loops\nadd_self_loops(torch.tensor([[0], [1]]), "
        "2).tolist()",
        old_value="[[0, 0, 1], [1, 0, 1]]",
        remedy="Write `edge_index, _ = add_self_loops(edge_index, num_nodes=n)`.",
        rules=[OnCall("torch_geometric.utils", "add_self_loops", only_the_edges)],
        finds=[Call("torch_geometric.utils*.add_self_loops")],
        symptoms=[r"(?s)in add_self_loops\n.*'int' object has no attribute 'size'"],
    ),
    Behaviour(
        "torch_geometric.era.node_dimension",
        changed="1.6",
        then="A layer's nodes lie along dimension 0, and its constructor takes `flow` by position.",
        now="A layer's nodes lie along dimension -2, which is the heads of an attention layer.",
        example=LAYER + "Layer().node_dim",
        old_value="0",
        remedy="Pass `node_dim=0`.",
        apply=nodes_first,
    ),
    Behaviour(
        "torch_geometric.era.softmax_count",
        changed="1.6",
        then="The third argument of `softmax` is the number of nodes.",
        now="The third argument of `softmax` is `ptr`.",
        example="from torch_geometric.utils import softmax\nsoftmax(torch.zeros(2), torch.tensor([0, 0]), 1).tolist()",
        old_value="[0.5, 0.5]",
        remedy="Pass it as `num_nodes=`.",
        rules=[OnCall("torch_geometric.utils", "softmax", count_as_third)],
        finds=[Call("torch_geometric.utils*.softmax", positional=3, without="num_nodes")],
        symptoms=[r"(?s)in softmax\n.*'int' object has no attribute 'dim'"],
    ),
    Behaviour(
        "torch_geometric.era.batching_methods",
        changed="2.0",
        then="`__inc__` and `__cat_dim__` of a `Data` subclass take a key and a value, and self-loops take "
        "`edge_weight`.",
        now="Batching passes `__inc__` and `__cat_dim__` the store too, and self-loops take `edge_attr`.",
        example="""
from torch_geometric.data import Batch, Data
class Pair(Data):
    def __inc__(self, key, value): return 10
Batch.from_data_list([Pair(x=torch.zeros(1, dtype=torch.long))] * 2).x.tolist()
""",
        old_value="[0, 10]",
        remedy="Add `*args, **kwargs` to those methods.",
        rules=[OnCall("torch_geometric.utils", "add_self_loops add_remaining_self_loops", weights_by_name)],
        apply=allow_short_batching_methods,
        symptoms=[r"__(inc|cat_dim)__\(\) takes 3 positional arguments but 4 were given"],
    ),
    Behaviour(
        "torch_geometric.era.keys_property",
        changed="2.4",
        then="`data.keys` is a list. `data.keys()` works too.",
        now="`data.keys` is a method.",
        example="from torch_geometric.data import Data\nData(x=torch.ones(1)).keys",
        old_value="['x']",
        remedy="Write `data.keys()`.",
        rules=[OnRead("torch_geometric.data.data", "BaseData.keys", keys_as_a_list)],
        finds=[reads_keys],
        symptoms=[r"'method' object is not (iterable|subscriptable)", r"argument of type 'method' is not iterable"],
    ),
]
