"""The per-device autocast state of torch 2.4, on top of the older functions with the device in their name."""

from __future__ import annotations

from typing import Any

#: The device types that later releases have autocast for, with their default dtypes.
LATER_DEVICES = {
    "hpu": "bfloat16",
    "ipu": "float16",
    "maia": "bfloat16",
    "mps": "float16",
    "mtia": "float16",
    "xla": "bfloat16",
    "xpu": "float16",
}
_CUDA_NAMES = {"_enabled": "", "_dtype": "_gpu"}


def _older(verb: str, device_type: str, state: str) -> Any:
    """Such as get_autocast_cpu_dtype; None for a device whose autocast this release lacks."""
    import torch

    infix = _CUDA_NAMES[state] if device_type == "cuda" else f"_{device_type}"
    name = f"{verb}_autocast{infix}{state}"
    function = getattr(torch._C, name, None) or getattr(vars(torch).get(device_type), name, None)
    if function is None and (verb == "set" or device_type not in LATER_DEVICES):
        raise RuntimeError(f"torch {torch.__version__} has no autocast for device type {device_type!r}")
    return function


def _type_of(device: str) -> str:
    if not isinstance(device, str):
        raise TypeError(f"device_type must be str, not {type(device).__name__}")
    return device.partition(":")[0]


def is_autocast_enabled(device_type: str) -> bool:
    is_enabled = _older("is", _type_of(device_type), "_enabled")
    return bool(is_enabled and is_enabled())


def set_autocast_enabled(device_type: str, enabled: bool) -> None:
    _older("set", _type_of(device_type), "_enabled")(enabled)


def get_autocast_dtype(device_type: str) -> Any:
    import torch

    get_dtype = _older("get", _type_of(device_type), "_dtype")
    return get_dtype() if get_dtype else getattr(torch, LATER_DEVICES[_type_of(device_type)])


def set_autocast_dtype(device_type: str, dtype: Any) -> None:
    _older("set", _type_of(device_type), "_dtype")(dtype)


def is_autocast_available(device_type: str) -> bool:
    import torch

    if _type_of(device_type) in ("cpu", "cuda", *LATER_DEVICES):
        return _older("is", _type_of(device_type), "_enabled") is not None
    torch.device(device_type)  # Raises for a name that is no device at all.
    return False
