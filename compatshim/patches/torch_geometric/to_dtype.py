from __future__ import annotations

import copy
import sys
from collections.abc import Mapping, MutableMapping, MutableSequence
from typing import Any

from compatshim import Changes, Patch

# Which of these define `to` varies by release.
CLASSES = [("data", "BaseData"), ("data", "Data"), ("temporal", "TemporalData"), ("storage", "BaseStorage")]


def graph_classes() -> tuple[type, ...]:
    found = (getattr(sys.modules.get(f"torch_geometric.data.{module}"), name, None) for module, name in CLASSES)
    return tuple(filter(None, found))


def apply(changes: Changes, torch_geometric: Any) -> None:
    import torch

    graphs = graph_classes()

    def names_a_dtype(self: Any, /, *args: Any, **kwargs: Any) -> bool:
        given = (*args, kwargs.get("device"))
        return "dtype" in kwargs or any(isinstance(it, (torch.dtype, torch.Tensor)) for it in given)

    def to(stock: Any, self: Any, /, *args: Any, **kwargs: Any) -> Any:
        cast, keys = parse(graphs, list(args), kwargs)
        if cast.dtype is None:
            return self if cast.device is None else stock(self, cast.device, *keys, **cast.options)
        return cast.graph(self, keys)

    for graph_class in graphs:
        if "to" in vars(graph_class):
            changes.wrap(graph_class, "to", when=names_a_dtype, fix=to)


def parse(graphs: tuple[type, ...], args: list[Any], options: dict[str, Any]) -> tuple[Cast, list[str]]:
    """Tensor.to's forms, followed by PyG's key names."""
    import torch

    if "device" in options:
        args.insert(0, options.pop("device"))
    device = None
    if args and isinstance(args[0], torch.Tensor):
        args[:1] = args[0].device, args[0].dtype
    if args and not isinstance(args[0], torch.dtype):
        device = args.pop(0)
    dtypes = [it for it in (*args, options.pop("dtype", None)) if it is not None and not isinstance(it, (str, bool))]
    if len(dtypes) > 1:
        raise TypeError(f"to() takes one dtype, followed by key names; got {dtypes}")
    dtype = dtypes[0] if dtypes else None
    if dtypes and not (isinstance(dtype, torch.dtype) and dtype.is_floating_point):
        raise TypeError(f"to() casts a graph's floating tensors, so it needs a floating dtype; got {dtype!r}")
    options.update(zip(["non_blocking", "copy"], [it for it in args if isinstance(it, bool)]))
    return Cast(graphs, device, dtype, options), [it for it in args if isinstance(it, str)]


class Cast:
    """Copies the structure, so the caller's graph is spared. PyG's `apply` would hide errors and lose tuples."""

    def __init__(self, graphs: tuple[type, ...], device: Any, dtype: Any, options: dict[str, Any]) -> None:
        self.graphs, self.device, self.dtype, self.options = graphs, device, dtype, options

    def graph(self, graph: Any, keys: list[str]) -> Any:
        out = copy.copy(graph)
        for store in out.stores if hasattr(type(out), "stores") else [out]:
            # PyG 1.x keeps fields as attributes, and lists them when called.
            for key, value in list(store.items(*keys) if isinstance(store, Mapping) else store(*keys)):
                store[key] = self.value(value)
        return out

    def value(self, value: Any) -> Any:
        import torch

        if isinstance(value, torch.Tensor):
            return self.tensor(value, value)
        if isinstance(value, self.graphs):
            return self.graph(value, [])
        if isinstance(value, torch.nn.utils.rnn.PackedSequence):
            return self.tensor(value, value.data)
        if "torch_sparse" in sys.modules and isinstance(value, sys.modules["torch_sparse"].SparseTensor):
            return self.tensor(value, value.storage.value())
        if isinstance(value, (MutableMapping, MutableSequence)):
            out = copy.copy(value)
            for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
                out[key] = self.value(item)
            return out
        if isinstance(value, Mapping):
            return {key: self.value(item) for key, item in value.items()}
        if isinstance(value, (tuple, set, frozenset)):
            items = [self.value(item) for item in value]
            return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)
        if self.device is not None and moves_to_devices(value):
            return value.to(device=self.device, **self.options)
        return value

    def tensor(self, holder: Any, values: Any) -> Any:
        target = {} if self.device is None else {"device": self.device}
        if values is not None and values.is_floating_point():
            target["dtype"] = self.dtype
        return holder.to(**target, **self.options) if target else holder


def moves_to_devices(value: Any) -> bool:
    import inspect

    if not inspect.ismethod(getattr(value, "to", None)):
        return False
    return any(
        it.name == "device" or it.kind is it.VAR_KEYWORD for it in inspect.signature(value.to).parameters.values()
    )


def has_fault(torch_geometric: Any) -> bool:
    import torch
    from torch_geometric.data import Data

    try:
        out = Data(x=torch.zeros(1, dtype=torch.float32), ids=torch.zeros(1, dtype=torch.int64)).to(torch.float64)
    except TypeError:
        return True
    return (out.x.dtype, out.ids.dtype) != (torch.float64, torch.int64)


def reproduce() -> None:
    import torch
    from torch_geometric.data import Data

    graph = Data(x=torch.full((3000, 1), 0.5), edge_index=torch.tensor([[0], [2049]]))
    for out in graph.to(torch.float16), graph.to("cpu", torch.float16):
        assert out.x.dtype == torch.float16 and out.x[0].item() == 0.5
        assert out.edge_index.dtype == torch.int64 and out.edge_index.tolist() == [[0], [2049]]
    assert graph.x.dtype == torch.float32


PATCH = Patch(
    "torch_geometric.to_dtype",
    fault="Mixed-precision wrappers such as apex call `.to(torch.float16)` on a graph. PyG 2 raises TypeError, or "
    "with a device first silently does nothing. PyG 1 casts the indices too, so that 2049 becomes 2048.",
    fix="`to(dtype)`, `to(device, dtype)` and `to(tensor)` return a shallow copy in which every tensor is moved and "
    "the floating ones are cast. A call with only a device stays in place.",
    remedy="Cast the floating fields yourself: `graph.x = graph.x.half()`.",
    link="https://pytorch-geometric.readthedocs.io/en/latest/generated/torch_geometric.data.Data.html",
    symptoms=[
        r"to\(\) received an invalid combination of arguments - got \(.*device=(torch\.dtype|Tensor)",
        r"(BaseData|BaseStorage)\.to\(\) got an unexpected keyword argument 'dtype'",
    ],
    releases=">=1.7",
    probe=has_fault,
    apply=apply,
    reproducer=reproduce,
)
