"""In-place writes that autograd once allowed."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim import Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.rules import OnCall, OnOperator, OnStore
from compatshim.era.wrapping import era_is_before, wrap_for_old_objects

from ._tensors import both, is_eager, needs_gradient

torch = deferred("torch", globals())

WRITES = "fill_ zero_ copy_ add_ sub_ mul_ div_ clamp_ normal_ uniform_"


def writable_pieces(stock: Any, tensor: Any, *args: Any, **kwargs: Any) -> Any:
    if not (needs_gradient(tensor) and type(tensor) is torch.Tensor and is_eager()):
        return None
    name = stock.__name__
    if name != "unbind" and era_is_before(
        "torch", "1.5"
    ):  # Autograd did not know that these share their base's memory.
        sizes = args[0] if args else next(value for key, value in kwargs.items() if key != "dim")
        name = "split_with_sizes" if isinstance(sizes, (list, tuple)) else name
        return partial(getattr(torch, f"unsafe_{name}"), tensor, sizes, args[1] if args[1:] else kwargs.get("dim", 0))
    # Autograd follows writes only to a view that is its operation's one result.
    return partial(lambda: tuple(as_an_ordinary_view(it.view_as(it)) for it in stock(tensor, *args, **kwargs)))


def as_an_ordinary_view(output: Any) -> Any:
    """Let autograd follow writes to this view and its base, as it does for a slice."""
    autograd = torch._C._autograd
    if needs_gradient(output) and output._base is not None and hasattr(autograd, "_set_creation_meta"):
        autograd._set_creation_meta(output, autograd.CreationMeta.DEFAULT)
    return output


def writable_result(stock: Any, function: Any, *args: Any, **kwargs: Any) -> Any:
    return partial(lambda: as_an_ordinary_view(function.apply(*args, **kwargs))) if is_eager() else None


def relu_that_keeps_its_input(stock: Any, input: Any, inplace: bool = False) -> Any:
    return partial(torch.threshold, input, 0, 0) if needs_gradient(input) and not inplace else None


def relu_layers_keep_their_input(changes: Changes, torch: Any) -> None:
    wrap_for_old_objects(
        changes,
        torch.nn.ReLU,
        "forward",
        fix=lambda stock, layer, input: torch.threshold(input, 0, 0),
        when=lambda layer, input: not layer.inplace and needs_gradient(input),
    )


def without_history(stock: Any, tensor: Any, args: Any, kwargs: Any) -> Any:
    stock(tensor.detach(), *args, **kwargs)
    return tensor


def write_into_a_leaf(stock: Any, tensor: Any, *args: Any, **kwargs: Any) -> Any:
    if not (needs_gradient(tensor) and is_eager() and tensor._base is not None and tensor._base.is_leaf):
        return None
    if tensor._base.requires_grad and not any(map(needs_gradient, args)):
        return partial(without_history, stock, tensor, args, kwargs)
    return None


def store_into_a_leaf(stock: Any, tensor: Any, index: Any, value: Any) -> Any:
    """Take over unless the value has a history of its own, which it would lose."""
    base = tensor if tensor._base is None else tensor._base
    if not (needs_gradient(base) and base.is_leaf) or (needs_gradient(value) and value._base is not base):
        return None
    return partial(stock, tensor.detach(), index, value.detach() if needs_gradient(value) else value)


def store_a_copy(stock: Any, tensor: Any, index: Any, value: Any) -> Any:
    """Take over a shift towards the front. In any other overlap, old torch read values that it had just written."""
    part = tensor[index]
    distance = value.data_ptr() - part.data_ptr()
    if part.stride() == value.stride() and 0 < distance < part.numel() * part.element_size():
        return partial(stock, tensor, index, value.clone())
    return None


def copy_over_itself(stock: Any, tensor: Any, source: Any, *args: Any, **kwargs: Any) -> Any:
    """Give each element of an expanded tensor the last value that is written to it."""
    if tensor.layout is not torch.strided or 0 not in tensor.stride() or tensor.numel() == 0 or needs_gradient(source):
        return None
    last = tuple(-1 if stride == 0 else slice(None) for stride in tensor.stride())
    return partial(lambda: (stock(tensor[last], source.expand_as(tensor)[last]), tensor)[1])


def store_over_itself(stock: Any, tensor: Any, index: Any, value: Any) -> Any:
    return copy_over_itself(torch.Tensor.copy_, tensor[index], torch.as_tensor(value))


PATCHES = [
    Behaviour(
        "torch.era.overlapping_writes",
        changed="1.3",
        then="A tensor can be assigned from a later part of itself, and an expanded one can be written to.",
        now="A write is refused if source and destination, or the destination's own elements, share memory.",
        example="x = torch.arange(4)\nx[:-1] = x[1:]\nx.tolist()",
        old_value="[1, 2, 3, 3]",
        remedy="Call `.clone()` first.",
        rules=[
            OnStore("torch", "Tensor", RuntimeError, store_a_copy),
            OnStore("torch", "Tensor", RuntimeError, store_over_itself),
            OnCall("torch", "Tensor.copy_", copy_over_itself),
        ],
        symptoms=[r"written-to tensor refers? to a single memory location"],
    ),
    Behaviour(
        "torch.era.writes_into_leaves",
        changed="1.8",
        then="A part of a parameter can be written to, as early YOLOv5 sets its biases.",
        now="A view of a leaf that requires a gradient cannot be written to.",
        example="bias = torch.zeros(2, requires_grad=True)\nbias[:1] += 5\nbias.tolist()",
        old_value="[5.0, 0.0]",
        remedy="Write inside `torch.no_grad()`.",
        rules=[
            OnOperator("torch", "Tensor", "+= -= *= /=", write_into_a_leaf),
            OnCall("torch", " ".join(f"Tensor.{name}" for name in WRITES.split()), write_into_a_leaf),
            OnStore("torch", "Tensor", RuntimeError, store_into_a_leaf),
        ],
        symptoms=[r"a view of a leaf Variable that requires grad is being used in an in-place operation"],
    ),
    Behaviour(
        "torch.era.writes_into_pieces",
        changed="1.9",
        then="The pieces from `split`, `chunk` and `unbind`, and a view from a custom Function, can be written to.",
        now="Autograd refuses in-place writes to those views.",
        example="x = torch.ones(2, requires_grad=True)\na, b = (x * 2).chunk(2)\na.mul_(3)\n(a + "
        "b).backward()\nx.grad.tolist()",
        old_value="[6.0, 2.0]",
        remedy="Use the out-of-place operation.",
        rules=[
            OnCall("torch", both("split chunk unbind split_with_sizes"), writable_pieces),
            OnCall("torch.autograd.function", "FunctionMeta.apply", writable_result),
        ],
        symptoms=[r"Output \d+ of \w+ is a view and (is being|its base .* has been) modified inplace"],
    ),
    Behaviour(
        "torch.era.writes_after_relu",
        changed="1.10",
        then="ReLU keeps its input for the backward pass, so its result can be written to.",
        now="ReLU keeps its result for the backward pass, so `out += shortcut` after it fails.",
        example="x = torch.ones(1, requires_grad=True)\ny = nn.ReLU()(x)\ny *= 2\ny.backward()\nx.grad.item()",
        old_value="2.0",
        remedy="Write `out = out + shortcut`.",
        rules=[
            OnCall("torch", both("relu"), relu_that_keeps_its_input),
            OnCall("torch.nn.functional", "relu", relu_that_keeps_its_input),
        ],
        apply=relu_layers_keep_their_input,
        symptoms=[r"modified by an inplace operation: .* output 0 of ReluBackward0"],
    ),
]
