"""What torch 0.3 and 0.4 did. No wheel of theirs could be had, so this goes by their source and their warnings."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim import Call, Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.old_code import caller_is_old
from compatshim.era.rules import OnCall, OnStore
from compatshim.era.wrapping import called_by_old_code

from ._tensors import both
from .losses import reduction_of

torch = deferred("torch", globals())


def keep_size_average(changes: Changes, torch: Any) -> None:
    def construct(stock: Any, loss: Any, /, *args: Any, **kwargs: Any) -> None:
        stock(loss, *args, **kwargs)
        vars(loss).update(size_average=loss.reduction != "sum", reduce=loss.reduction != "none")

    def assign(stock: Any, loss: Any, name: str, value: Any) -> None:
        stock(loss, name, value)
        if "reduction" in vars(loss):
            stock(loss, "reduction", reduction_of(vars(loss).get("size_average"), vars(loss).get("reduce")))

    def sets_the_reduction(loss: Any, name: str, value: Any) -> bool:
        return name in ("size_average", "reduce") and caller_is_old()

    base = torch.nn.modules.loss._Loss
    changes.wrap(base, "__init__", when=called_by_old_code, fix=construct, notes_use=False)
    changes.wrap(base, "__setattr__", when=sets_the_reduction, fix=assign)


def allow_volatile(changes: Changes, torch: Any) -> None:
    from ._volatile import set_volatile

    stock = torch._C._TensorBase.volatile

    def assign(tensor: Any, value: bool) -> None:
        if type(tensor) is torch.Tensor and caller_is_old():
            changes.note_use()
            set_volatile(tensor, value)
        else:
            stock.__set__(tensor, value)

    def construct(cls: Any, /, *args: Any, **kwargs: Any) -> Any:
        if cls is not torch.autograd.Variable or not kwargs.get("volatile") or not caller_is_old():
            return type.__call__(cls, *args, **kwargs)
        changes.note_use()
        return set_volatile(type.__call__(cls, *args, **{**kwargs, "volatile": False}), True)

    changes.replace(torch.Tensor, "volatile", property(stock.__get__, assign))
    changes.replace(type(torch.autograd.Variable), "__call__", construct)


def has_another_shape(tensor: Any, mask: Any) -> bool:
    """Tell whether this is a mask with as many elements as the tensor, which does not broadcast to it."""
    if not (isinstance(mask, torch.Tensor) and mask.dtype in (torch.bool, torch.uint8)):
        return False
    fits = mask.dim() <= tensor.dim() and mask.shape == tensor.shape[tensor.dim() - mask.dim() :]
    return mask.numel() == tensor.numel() and not fits


def reshape_the_mask(stock: Any, input: Any, mask: Any, *args: Any, **kwargs: Any) -> Any:
    if not has_another_shape(input, mask):
        return None
    try:
        torch.broadcast_shapes(input.shape, mask.shape)
    except RuntimeError:
        return partial(stock, input, mask.reshape(input.shape), *args, **kwargs)
    return None


def store_under_a_reshaped_mask(stock: Any, tensor: Any, mask: Any, value: Any) -> Any:
    if not has_another_shape(tensor, mask):
        return None
    return partial(stock, tensor, mask.reshape(tensor.shape).bool(), value)


def drop_into_a_new_tensor(stock: Any, input: Any, *args: Any, **kwargs: Any) -> Any:
    """Take over for a parameter, which a module would register again if dropout handed it back."""

    def dropped() -> Any:
        result = stock(input, *args, **kwargs)
        return input.view_as(input) if result is input else result

    return partial(dropped) if isinstance(input, torch.nn.Parameter) else None


PATCHES = [
    Behaviour(
        "torch.era.volatile",
        changed="0.4",
        then="What is computed from a `volatile` Variable has no history, until `volatile` is set to False.",
        now="`volatile` has no effect, so gradients flow into a target network, and evaluation keeps its graph.",
        example="x = torch.autograd.Variable(torch.ones(1), volatile=True)\n(nn.Linear(1, 1)(x) * 2).requires_grad",
        old_value="False",
        remedy="Write `with torch.no_grad():`.",
        apply=allow_volatile,
        finds=[Call("*Variable", keyword="volatile")],
    ),
    Behaviour(
        "torch.era.size_average_attribute",
        changed="0.4.1",
        then="A loss keeps `size_average` and `reduce` as attributes, and setting them changes what it computes.",
        now="Setting `size_average` or `reduce` on a loss has no effect.",
        example="loss = nn.L1Loss()\nloss.size_average = False\nloss(torch.ones(4), torch.zeros(4)).item()",
        old_value="4.0",
        remedy='Set `reduction` to "sum" or "none".',
        apply=keep_size_average,
    ),
    Behaviour(
        "torch.era.masks_of_another_shape",
        changed="1.0",
        lag=2,
        then="`x[mask] = 0`, `masked_fill` and `masked_select` take a mask of equal size and another shape, as in SSD.",
        now="A mask must have the tensor's shape.",
        example="x, mask = torch.ones(4, 1), torch.eye(2) > 0\nx[mask] = 0\nx.view(-1).tolist()",
        old_value="[0.0, 1.0, 1.0, 0.0]",
        remedy="Write `mask.view_as(x)`.",
        rules=[
            OnStore("torch", "Tensor", IndexError, store_under_a_reshaped_mask),
            OnCall("torch", both("masked_fill masked_select") + " Tensor.masked_fill_", reshape_the_mask),
        ],
        symptoms=[r"The shape of the mask \[.*\] at index \d+ does not match the shape of the indexed tensor"],
    ),
    Behaviour(
        "torch.era.weight_dropout",
        changed="1.0",
        then="Dropout of a parameter gives a plain tensor in evaluation too, as weight dropout on an RNN needs.",
        now="In evaluation, dropout returns the parameter itself, and the RNN then refuses the next dropped weight.",
        example="type(F.dropout(nn.Parameter(torch.ones(1)), training=False)).__name__",
        old_value="'Tensor'",
        remedy="Write `F.dropout(weight, p, training).clone()`.",
        rules=[OnCall("torch.nn.functional", "dropout", drop_into_a_new_tensor)],
        symptoms=[r"cannot assign '.*Tensor' as parameter 'weight_hh_l\d"],
    ),
]
