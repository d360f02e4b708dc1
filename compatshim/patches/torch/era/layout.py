"""How results lie in memory, which decides whether `view` works and in which order random numbers land."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim import Call, Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.rules import OnCall
from compatshim.era.wrapping import (
    run_forward_as_old_code,
)

from . import _signs
from ._tensors import both, is_eager, shares_its_storage

torch = deferred("torch", globals())

COPIES = both("clone") + " tensor zeros_like ones_like empty_like full_like rand_like randn_like randint_like"
CONVERSIONS = "to type type_as float double half long int short char byte bool"
FILLS = "uniform_ normal_ bernoulli_ random_ exponential_ cauchy_ log_normal_"
INITIALIZERS = " ".join(
    f"{name} {name}_"
    for name in "uniform normal xavier_uniform xavier_normal kaiming_uniform kaiming_normal sparse".split()
)


def methods(names: str) -> str:
    return " ".join(f"Tensor.{name}" for name in names.split())


def is_scattered(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.layout is torch.strided and not value.is_contiguous()


def view_of_a_result(stock: Any, tensor: Any, *shape: Any, **options: Any) -> Any:
    """Take over a `view` that fails on a result with its input's strides. `x.t().view(-1)` was always a mistake."""
    if not is_scattered(tensor) or options or isinstance(shape[0], torch.dtype):
        return None
    if not is_eager():  # A traced graph cannot hold the link.
        return partial(tensor.reshape_as if stock.__name__ == "view_as" else tensor.reshape, *shape)
    if (tensor._base is not None and tensor._base.is_contiguous()) or 0 in tensor.stride():
        return None
    try:
        stock(tensor, *shape)
    except RuntimeError:
        return partial(view_as_if_contiguous, tensor, lambda contiguous: stock(contiguous, *shape))
    return None


def view_as_if_contiguous(tensor: Any, view: Any) -> Any:
    if owns_its_memory_alone(tensor):
        tensor.data = tensor.data.contiguous()
    if tensor.is_contiguous() or type(tensor) not in (torch.Tensor, torch.nn.Parameter):
        return view(tensor)
    from ._linked_view import linked_view

    return linked_view(tensor, view)


def owns_its_memory_alone(tensor: Any) -> bool:
    """Tell whether no view, array or autograd node would notice if the tensor moved."""
    if type(tensor) is not torch.Tensor or shares_its_storage(tensor):
        return False
    return tensor.untyped_storage().resizable() and not tensor.untyped_storage().is_shared()


def made_contiguous(stock: Any, tensor: Any, args: Any, kwargs: Any) -> Any:
    result = stock(tensor, *args, **kwargs)
    return result.contiguous() if result is not tensor and is_scattered(result) else result


def contiguous_result(stock: Any, input: Any, *args: Any, **kwargs: Any) -> Any:
    if not is_scattered(input) or "memory_format" in kwargs or "out" in kwargs:
        return None
    if stock.__name__.endswith("_like"):
        return partial(stock, input, *args, **kwargs, memory_format=torch.contiguous_format)
    return partial(made_contiguous, stock, input, args, kwargs)


def is_out_of_order(value: Any) -> bool:
    """Tell whether a tensor's rows lie in memory in another order than its indices have."""
    if not is_scattered(value) or 0 in value.stride():
        return False
    strides = [stride for stride, size in zip(value.stride(), value.shape) if size > 1]
    return strides != sorted(strides, reverse=True)


def filled_row_by_row(stock: Any, tensor: Any, args: Any, kwargs: Any) -> Any:
    rows = tensor.new_empty((*tensor.shape, 2))[..., 0]  # A contiguous tensor would get `normal_`'s other method.
    return tensor.copy_(stock(rows, *args, **kwargs))


def fill_in_order(stock: Any, tensor: Any, *args: Any, **kwargs: Any) -> Any:
    return partial(filled_row_by_row, stock, tensor, args, kwargs) if is_out_of_order(tensor) else None


def initialize_in_order(stock: Any, tensor: Any, *args: Any, **kwargs: Any) -> Any:
    return partial(torch.no_grad()(filled_row_by_row), stock, tensor, args, kwargs) if is_out_of_order(tensor) else None


def drop_in_order(stock: Any, input: Any, p: float = 0.5, training: bool = True, inplace: bool = False) -> Any:
    if not (training and 0 < p < 1 and is_scattered(input) and input.device.type == "cpu"):
        return None
    mask = partial(stock, torch.ones_like(input, memory_format=torch.contiguous_format), p)
    return partial(lambda: input.mul_(mask()) if inplace else input * mask())


def drop_in_order_in_layers(changes: Changes, torch: Any) -> None:
    run_forward_as_old_code(changes, torch.nn.Dropout, lambda layer, input: layer.training and is_scattered(input))


def drop_channels(stock: Any, input: Any, *args: Any, **kwargs: Any) -> Any:
    if input.dim() not in (2, 3, 4):
        return None
    return partial(lambda: stock(input[(..., *[None] * (5 - input.dim()))], *args, **kwargs).view_as(input))


def views_a_turned_tensor(node: Any, source: Any) -> bool:
    if source.kind(node) != "Call" or source.last_name(node) != "view":
        return False
    return _signs.is_turned(getattr(node.func, "value", None), source)


PATCHES = [
    Behaviour(
        "torch.era.contiguous_copies",
        changed="1.5",
        then="`clone`, the `*_like` functions and conversions give contiguous tensors.",
        now="`clone`, the `*_like` functions and conversions keep the strides of their input.",
        example="torch.ones(2, 3).t().clone().is_contiguous()",
        old_value="True",
        remedy="Pass `memory_format=torch.contiguous_format`.",
        rules=[OnCall("torch", f"{COPIES} {methods(CONVERSIONS)}", contiguous_result)],
    ),
    Behaviour(
        "torch.era.random_fill_order",
        changed="1.6",
        then="Random numbers fill a transposed tensor row by row.",
        now="Random numbers fill a transposed tensor in the order of its memory.",
        example="torch.manual_seed(0)\nround(torch.empty(2, 3).t().uniform_()[0, 1].item(), 3)",
        old_value="0.768",
        remedy="Fill a contiguous tensor.",
        rules=[
            OnCall("torch", methods(FILLS), fill_in_order),
            OnCall("torch.nn.init", INITIALIZERS, initialize_in_order),
        ],
    ),
    Behaviour(
        "torch.era.contiguous_comparisons",
        changed="1.7",
        then="`eq` and the other comparison functions give contiguous tensors.",
        now="Comparisons keep the strides of their input.",
        example="torch.ones(2, 3).t().eq(1).is_contiguous()",
        old_value="True",
        remedy="Call `.contiguous()` on the result.",
        rules=[OnCall("torch", both("eq ne lt le gt ge"), contiguous_result)],
    ),
    Behaviour(
        "torch.era.dropout3d_batches",
        changed="1.11",
        then="`Dropout3d` takes the first dimension for the batch, however many there are.",
        now="`Dropout3d` takes an input of fewer than five dimensions for one sample, and drops whole pictures "
        "of a batch.",
        example="torch.manual_seed(0)\nlen(nn.Dropout3d()(torch.ones(1, 99, 1, 1)).unique())",
        old_value="2",
        remedy="Use `Dropout2d` for pictures.",
        rules=[OnCall("torch.nn.functional", "dropout3d", drop_channels)],
        apply=lambda changes, torch: run_forward_as_old_code(changes, torch.nn.Dropout3d),
        finds=[Call("torch.nn.Dropout3d"), Call("torch.nn.functional.dropout3d")],
    ),
    Behaviour(
        "torch.era.view_of_results",
        changed="1.12",
        then="`view` works on the result of any operation, as when those were contiguous.",
        now="More and more results keep their input's strides, so `view` fails on them, as in the top-k "
        "accuracy helper.",
        example="torch.tensor([[2, 0], [1, 3]]).t().sort()[0].view(-1).tolist()",
        old_value="[1, 2, 0, 3]",
        remedy="Write `reshape` for `view`.",
        rules=[OnCall("torch", "Tensor.view Tensor.view_as", view_of_a_result)],
        finds=[views_a_turned_tensor],
        symptoms=[r"view size is not compatible with input tensor's size and stride"],
    ),
    Behaviour(
        "torch.era.dropout_order",
        changed="2.4",
        then="Dropout on the CPU draws its mask row by row.",
        now="Dropout draws its mask in the order of the input's memory, so a seed gives another one after a "
        "transposition.",
        example="x = torch.ones(5, 7).t()\ntorch.manual_seed(0)\nfirst = F.dropout(x)\ntorch.manual_seed(0)\n"
        "first.equal(F.dropout(x.contiguous()))",
        old_value="True",
        remedy="Call `.contiguous()` on the input.",
        rules=[OnCall("torch.nn.functional", "dropout", drop_in_order)],
        apply=drop_in_order_in_layers,
    ),
]
