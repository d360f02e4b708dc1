"""Casts the floating tensors of a graph, wherever they are nested."""

from __future__ import annotations

import copy
import sys
from collections.abc import Mapping, MutableMapping, MutableSequence
from typing import Any

# Which of these define `to` varies by release.
CLASSES = [("data", "BaseData"), ("data", "Data"), ("temporal", "TemporalData"), ("storage", "BaseStorage")]


def graph_classes() -> tuple[type, ...]:
    found = (getattr(sys.modules.get(f"torch_geometric.data.{module}"), name, None) for module, name in CLASSES)
    return tuple(filter(None, found))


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
