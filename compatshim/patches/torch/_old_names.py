"""Small functions and classes that torch has dropped, or whose successor takes other arguments."""

from __future__ import annotations

import itertools
import operator
import types
from typing import Any, Callable, Iterable, Iterator, TypeVar

import torch

from compatshim.kit import original

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
T.__module__ = T_co.__module__ = "torch.utils.data.dataset"  # Where a pickle finds them.
string_classes = str, bytes


def zero_gradients(x: Any) -> None:
    if isinstance(x, torch.Tensor):
        if x.grad is not None:
            x.grad.detach_().zero_()
    elif isinstance(x, Iterable):
        for item in x:
            zero_gradients(item)


def build_table(
    events: Any,
    sort_by: Any = None,
    header: Any = None,
    row_limit: int = 100,
    max_src_column_width: int = 75,
    with_flops: bool = False,
    profile_memory: bool = False,
    top_level_events_only: bool = False,
) -> str:
    """Its successor has gained parameters in the middle."""
    flags = {"with_flops": with_flops, "profile_memory": profile_memory, "top_level_events_only": top_level_events_only}
    return torch.autograd.profiler_util._build_table(events, sort_by, header, row_limit, max_src_column_width, **flags)


def unchanged(decorated: Any) -> Any:
    """Stand for a decorator that marked code for TorchScript, which no longer needs marks."""
    return decorated


def align_tensors(*tensors: Any) -> None:
    """Raise, as every release did. Editors import this name by accident."""
    raise RuntimeError("`align_tensors` was never implemented")


def assert_no_grad(tensor: Any) -> None:
    if tensor.requires_grad:
        raise AssertionError("a loss computes no gradient for its target, so the target must not require one")


def set_deterministic(d: bool) -> None:
    torch.use_deterministic_algorithms(d)


def accumulate(iterable: Iterable[Any], fn: Callable[[Any, Any], Any] = operator.add) -> Iterator[Any]:
    return itertools.accumulate(iterable, fn)


def device_type(cuda: bool) -> str:
    return "cuda" if cuda else "cpu"


def profiled_device(use_cuda: bool) -> str | None:
    return "cuda" if use_cuda else None


def with_metaclass(meta: Any, *bases: type) -> type:
    """A base class that steps aside: the class that names it gets `bases` and `meta` instead."""

    def build(cls: type, name: str, _: object, namespace: dict[str, Any]) -> type:
        return meta(name, bases, namespace)

    prepare = classmethod(lambda cls, name, _: meta.__prepare__(name, bases))
    return type.__new__(type("metaclass", (meta,), {"__new__": build, "__prepare__": prepare}), "temporary", (), {})


def raise_from(value: BaseException, from_value: BaseException | None) -> None:
    raise value from from_value


def bind_method(fn: Any, obj: Any, obj_type: type) -> Any:
    return types.MethodType(fn, obj)


def get_function_from_type(cls: type, name: str) -> Any:
    return getattr(cls, name, None)


def istuple(obj: object) -> bool:
    return isinstance(obj, tuple)


def next_batch(self: Iterator[Any]) -> Any:
    return next(self)


def check_forward_input(self: Any, input: Any) -> None:
    if input.size(1) != self.input_size:
        raise RuntimeError(f"input has {input.size(1)} features, but input_size is {self.input_size}")


def check_forward_hidden(self: Any, input: Any, hx: Any, hidden_label: str = "") -> None:
    expected = input.size(0), self.hidden_size
    if (hx.size(0), hx.size(1)) != expected:
        raise RuntimeError(f"hidden{hidden_label} has shape {tuple(hx.shape)}, but {expected} was expected")


def is_better(self: Any, a: float, best: float) -> bool:
    return original(torch.optim.lr_scheduler.ReduceLROnPlateau._is_better)(self, a, best)


def register_pytree_node(
    cls: type,
    flatten_fn: Any,
    unflatten_fn: Any,
    *,
    serialized_type_name: str | None = None,
    to_dumpable_context: Any = None,
    from_dumpable_context: Any = None,
    flatten_with_keys_fn: Any = None,
) -> None:
    """The other arguments serve key paths and serialized specs, which only torch 2.1 has in part."""
    from torch.utils import _pytree

    contexts = {"to_dumpable_context": to_dumpable_context, "from_dumpable_context": from_dumpable_context}
    _pytree._register_pytree_node(
        cls, flatten_fn, unflatten_fn, **(contexts if hasattr(_pytree, "treespec_dumps") else {})
    )
