"""The casts of O1. apex wrapped torch's functions for the whole process; here CUDA's autocast is left on instead."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Mapping
from typing import Any, Callable, Iterator

import torch
from torch import Tensor

__all__ = [
    "disable_casts",
    "float_function",
    "half_function",
    "promote_function",
    "register_float_function",
    "register_half_function",
    "register_promote_function",
]

_is_on = False
#: (module, name, decorator), until `switch_on`.
_registered: list[tuple[Any, str, Callable[..., Any]]] = []


def switch_on() -> None:
    global _is_on
    if not _is_on:
        # Autocast refuses this loss outright, where apex refused only 16-bit input.
        _registered.append((torch.nn.functional, "binary_cross_entropy", promote_function))
    for module, name, decorator in _registered:
        setattr(module, name, decorator(getattr(module, name)))
    _registered.clear()
    _is_on = True
    torch.set_autocast_enabled(True)
    if hasattr(torch, "set_autocast_cache_enabled"):
        torch.set_autocast_cache_enabled(False)


@contextlib.contextmanager
def disable_casts() -> Iterator[None]:
    """Runs the block in the dtypes that its tensors have."""
    if not _is_on:
        yield
        return
    was_enabled = torch.is_autocast_enabled()
    torch.set_autocast_enabled(False)
    try:
        yield
    finally:
        torch.clear_autocast_cache()  # Before torch 1.10 it cannot be switched off, and a step makes it stale.
        torch.set_autocast_enabled(was_enabled)


def mapped(value: Any, convert: Callable[[Any], Any]) -> Any:
    """Converts each tensor in nested containers, and each other object that has a `to`, such as a batch."""
    if hasattr(value, "to"):
        return convert(value)
    if isinstance(value, Mapping):
        return {key: mapped(item, convert) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        items = [mapped(item, convert) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)
    return value


def _is_cast(value: Any) -> bool:
    return isinstance(value, Tensor) and value.is_cuda and value.is_floating_point()


def _casting(function: Callable[..., Any], choose: Callable[[Any], Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if not (_is_on and torch.is_autocast_enabled()):
            return function(*args, **kwargs)
        dtype = choose((args, kwargs))
        args, kwargs = mapped((args, kwargs), lambda it: it.to(dtype) if _is_cast(it) else it)
        with disable_casts():
            return function(*args, **kwargs)

    return call


def _widest(arguments: Any) -> Any:
    dtypes = [torch.float16]
    mapped(arguments, lambda it: dtypes.append(it.dtype) if _is_cast(it) else None)
    return functools.reduce(torch.promote_types, dtypes)


def half_function(fn: Callable[..., Any]) -> Callable[..., Any]:
    return _casting(fn, lambda _: torch.float16)


def float_function(fn: Callable[..., Any]) -> Callable[..., Any]:
    return _casting(fn, lambda _: torch.float32)


def promote_function(fn: Callable[..., Any]) -> Callable[..., Any]:
    return _casting(fn, _widest)


def _register(module: Any, name: str, decorator: Callable[..., Any]) -> None:
    if not hasattr(module, name):
        raise ValueError(f"{module} has no function named {name}")
    _registered.append((module, name, decorator))


def register_half_function(module: Any, name: str) -> None:
    _register(module, name, half_function)


def register_float_function(module: Any, name: str) -> None:
    _register(module, name, float_function)


def register_promote_function(module: Any, name: str) -> None:
    _register(module, name, promote_function)
