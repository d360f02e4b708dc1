"""The device that stands in for CUDA, and the ways to ask for CUDA."""

from __future__ import annotations

import functools
import re
from typing import Any

import torch

from compatshim.engine import settings

#: `torch.device` itself becomes a stand-in.
StockDevice = torch._C.device
# A program that formats the index of a tensor's device gets -1 or None here, where it got 0 on a GPU.
_CUDA_NAME = re.compile(r"cuda(:(-?\d+|None))?")


@functools.lru_cache(maxsize=None)
def device() -> Any:
    try:
        return StockDevice(settings.DEVICE.lower())
    except RuntimeError as error:
        raise ValueError(f"COMPATSHIM_DEVICE={settings.DEVICE!r} is not a torch device, such as cpu: {error}") from None


def is_known() -> bool:
    try:
        device()
    except ValueError:
        return False
    return True


@functools.lru_cache(maxsize=None)
def usable_device() -> Any:
    """Tried at the first request, as the package that provides a device may be imported after torch."""
    try:
        torch._C._VariableFunctions.empty(0, device=device())
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).partition("\n")[0]
        raise RuntimeError(f"COMPATSHIM_DEVICE={settings.DEVICE!r}: this torch cannot use it here: {reason}") from None
    return device()


#: What `torch.device("cpu")` gives. With `usable_device()` it tells the two sides apart where the CPU is both.
HOST_DEVICE = StockDevice("cpu")


def is_cpu() -> bool:
    return bool(device().type == "cpu")


def device_module() -> Any:
    """torch's functions for the device, such as `torch.mps`. None for the CPU and for a device that has none."""
    return None if is_cpu() else getattr(torch, device().type, None)


def is_cuda(request: object) -> bool:
    """Whether this device argument means CUDA. A bare index does."""
    kind = type(request)
    if kind is StockDevice:
        return bool(request.type == "cuda")  # type: ignore[attr-defined]
    if isinstance(request, str):
        return _CUDA_NAME.fullmatch(request) is not None
    # NumPy's integers count too. torch refuses a bool.
    return kind is int or (kind.__module__ == "numpy" and hasattr(kind, "__index__") and "int" in kind.__name__)


def means_the_gpu(request: object) -> bool:
    """Whether the argument names CUDA, or is what `torch.device("cuda")` gave."""
    return request is device() or is_cuda(request)


def means_the_host(request: object) -> bool:
    return request is HOST_DEVICE or (type(request) is str and request == "cpu")


def redirected(request: Any) -> Any:
    return usable_device() if is_cuda(request) else request
