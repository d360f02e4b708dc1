"""Idioms from the time when a tensor was the `.data` of a Variable."""

from __future__ import annotations

from typing import Any

from compatshim import Call
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.rules import OnValue

torch = deferred("torch", globals())


def with_a_dimension(value: Any) -> Any:
    is_numeric = isinstance(value, torch.Tensor) or type(value).__name__ == "ndarray"
    return value.reshape(1) if is_numeric and value.ndim == 0 else value


class Resized:
    """Stands for both `x` and `x.data` in `x.data.resize_(...)`."""

    def __init__(self, tensor: Any) -> None:
        self.tensor, self.data = tensor, self

    def resize_(self, *size: Any) -> Any:
        self.tensor.data = self.tensor.data.resize_(*size)
        return self.tensor.data

    def resize_as_(self, other: Any) -> Any:
        return self.resize_(other.shape)


def reads_the_first_of_data(node: Any, source: Any) -> bool:
    if source.kind(node) != "Subscript" or source.constant(source.index(node)) != 0:
        return False
    return source.name(node.value).lower().endswith("loss.data")


PATCHES = [
    Behaviour(
        "torch.era.first_of_a_scalar",
        changed="1.0",
        lag=2,
        then="`loss.data[0]` is the value of a tensor without dimensions, and so is `loss.numpy()[0]`.",
        now="A tensor without dimensions cannot be indexed.",
        example="torch.tensor(2.0).data[0].item()",
        old_value="2.0",
        remedy="Write `loss.item()`.",
        rules=[OnValue("torch", "first_item", with_a_dimension)],
        finds=[reads_the_first_of_data],
        symptoms=[r"invalid index of a 0-dim tensor"],
    ),
    Behaviour(
        "torch.era.resizing_data",
        changed="1.1",
        then="`x.data.resize_(...)` resizes `x`, as early GANs fill their inputs.",
        now="`x.data.resize_(...)` leaves the shape of `x` as it is.",
        example="x = torch.zeros(1)\nx.data.resize_(2).fill_(1)\nx.tolist()",
        old_value="[1.0, 1.0]",
        remedy="Write `x.resize_(...)` inside `torch.no_grad()`.",
        rules=[OnValue("torch", "resized", lambda x: Resized(x) if isinstance(x, torch.Tensor) else x)],
        finds=[Call("*.data.resize_"), Call("*.data.resize_as_")],
    ),
]
