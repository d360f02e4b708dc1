"""The volatile Variable of torch 0.3."""

from __future__ import annotations

from typing import Any

import torch

_without_subclasses = getattr(torch._C, "DisableTorchFunctionSubclass", torch._C.DisableTorchFunction)


class Volatile(torch.Tensor):
    """A tensor from which only volatile tensors are computed, without history. Its `data` is a plain tensor."""

    @classmethod
    def __torch_function__(cls, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        with _without_subclasses(), torch.no_grad():
            result = function(*args, **(kwargs or {}))
        is_an_attribute = getattr(function, "__name__", "") == "__get__"
        return result if is_an_attribute else _new_tensors_as_volatile(result, args)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.data.__reduce_ex__(protocol)

    def __deepcopy__(self, memo: Any) -> Any:
        return self.clone()

    def __repr__(self) -> str:
        return repr(self.data)

    def __format__(self, specification: str) -> str:
        return format(self.data, specification)

    @property
    def volatile(self) -> bool:
        return True

    @volatile.setter
    def volatile(self, value: bool) -> None:
        set_volatile(self, value)


def set_volatile(tensor: Any, value: bool) -> Any:
    tensor.__class__ = Volatile if value else torch.Tensor
    return tensor


def _new_tensors_as_volatile(result: Any, args: Any) -> Any:
    for value in result if isinstance(result, (tuple, list)) else [result]:
        if type(value) is torch.Tensor and not any(value is argument for argument in args):
            set_volatile(value, True)
    return result
