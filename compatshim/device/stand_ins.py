"""Classes written in C, whose constructors cannot be wrapped: torch.device, Generator and the CUDA tensor types."""

from __future__ import annotations

from typing import Any, Callable

import torch

from compatshim import Changes

from . import copies, project, target
from .target import is_cuda, redirected, usable_device
from .wrapping import has, redirect_operator

TENSOR_TYPES = [f"{dtype}Tensor" for dtype in "BFloat16 Bool Byte Char Double Float Half Int Long Short".split()]


class StandIn(type):
    """A class that passes for another one, and has no instances: a call gives an ordinary object of torch's."""

    _stock: Any
    _make: Callable[..., Any]

    def __new__(cls, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> Any:
        if "_stock" in members:
            return super().__new__(cls, name, bases, members)
        # The program is deriving a class of its own.
        return type(name, tuple(base._stock if isinstance(base, StandIn) else base for base in bases), members)

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        return cls._make(*args, **kwargs)

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, cls._stock)

    def __subclasscheck__(cls, subclass: type) -> bool:
        return subclass is cls or (isinstance(cls._stock, type) and issubclass(subclass, cls._stock))

    def __getattr__(cls, name: str) -> Any:
        return getattr(cls._stock, name)

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is cls._stock

    def __hash__(cls) -> int:
        return hash(cls._stock)


class CudaTensorType(StandIn):
    def __instancecheck__(cls, instance: object) -> bool:
        if isinstance(instance, torch.Tensor) and project.is_asking():
            has_the_form = (instance.dtype, instance.layout) == (cls._stock.dtype, cls._stock.layout)
            return has_the_form and instance.device.type == target.device().type
        return isinstance(instance, cls._stock)


def apply(changes: Changes) -> None:
    from torch.jit import _builtins

    device = _replace(changes, torch, "device", StandIn, _make_device)
    if scripted_as := _builtins._find_builtin(target.StockDevice):
        _builtins._register_builtin(device, scripted_as)
    _replace(changes, torch, "Generator", StandIn, _make_generator)
    for cuda_module, cpu_module in (torch.cuda, torch), (torch.cuda.sparse, torch.sparse):
        for name in TENSOR_TYPES:
            if has(cuda_module, name):
                _replace(changes, cuda_module, name, CudaTensorType, _tensor_maker(getattr(cpu_module, name)))
    redirect_operator(changes, torch.Tensor, "type", when=_casts_to_cuda, fix=_cast_on_target)
    changes.wrap(torch, "set_default_tensor_type", when=_cpu_type_for, fix=_set_default_on_target)


def _replace(changes: Changes, module: Any, name: str, kind: type[StandIn], make: Callable[..., Any]) -> StandIn:
    def make_and_note(*args: Any, **kwargs: Any) -> Any:
        made, was_redirected = make(*args, **kwargs)
        if was_redirected:
            changes.note_use()
        return made

    stock = getattr(module, name)
    members = {"_stock": stock, "_make": staticmethod(make_and_note), "__module__": module.__name__}
    stand_in: StandIn = kind(name, (), {**members, "__doc__": stock.__doc__})
    changes.replace(module, name, stand_in)
    return stand_in


def _make_device(*args: Any, **kwargs: Any) -> tuple[Any, bool]:
    request = args[0] if args else kwargs.get("type", kwargs.get("device"))
    # torch itself names CUDA to compare other devices with it.
    if is_cuda(request) and not project.is_torch_asking():
        return usable_device(), True
    if request is target.device():
        return request, False
    if args == ("cpu",) and not kwargs:
        return target.HOST_DEVICE, False
    return target.StockDevice(*args, **kwargs), False


def _make_generator(device: Any = "cpu") -> tuple[Any, bool]:
    return torch._C.Generator(redirected(device)), is_cuda(device)


def _tensor_maker(cpu_type: Any) -> Callable[..., tuple[Any, bool]]:
    def make(*args: Any, device: Any = None, **kwargs: Any) -> tuple[Any, bool]:
        return cpu_type(*args, **kwargs).cuda(), True

    return make


def _cpu_type_for(requested: Any) -> str | None:
    """ "torch.FloatTensor" for `torch.cuda.FloatTensor` or its name, and None for any other type."""
    name = f"{requested.__module__}.{requested.__name__}" if isinstance(requested, type) else requested
    return name.replace(".cuda", "", 1) if isinstance(name, str) and name.startswith("torch.cuda.") else None


def _casts_to_cuda(tensor: Any, dtype: Any = None, *_: Any, **__: Any) -> bool:
    return dtype is not None and _cpu_type_for(dtype) is not None


def _cast_on_target(stock: Any, tensor: Any, dtype: Any, *args: Any, **kwargs: Any) -> Any:
    cpu_type = str(_cpu_type_for(dtype))
    if target.is_cpu():
        return copies.moved(tensor, stock(tensor, cpu_type, *args, **kwargs), copies.GPU)
    return tensor.to(usable_device(), stock(torch.empty(0, device="cpu"), cpu_type).dtype)


def _set_default_on_target(stock: Any, t: Any) -> None:
    stock(_cpu_type_for(t))
    if not target.is_cpu():
        torch.set_default_device(usable_device())
