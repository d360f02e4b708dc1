"""Autocast and the gradient scaler."""

from __future__ import annotations

import functools
import inspect
import warnings
from typing import Any

import torch

from compatshim import Changes
from compatshim.kit import original

from . import half_precision, project, target
from .wrapping import edit_arguments, has, redirect_operator


def apply(changes: Changes) -> None:
    amp = getattr(torch, "amp", None)
    # Before 1.10 there was only CUDA's autocast, and before 2.3 only its scaler.
    edit_arguments(changes, vars(torch).get("autocast", torch.cuda.amp.autocast), "__init__", _autocast_on_target)
    scaler = vars(amp).get("GradScaler") if amp else None
    if scaler is not None and scaler is not torch.cuda.amp.GradScaler and issubclass(torch.cuda.amp.GradScaler, scaler):
        edit_arguments(changes, scaler, "__init__", _scaler_on_target)
    else:
        edit_arguments(changes, torch.cuda.amp.GradScaler, "__init__", lambda given: given.update(enabled=False))
    if amp and "get_autocast_dtype" in vars(torch):
        for name in "custom_fwd", "custom_bwd":
            edit_arguments(changes, amp, name, _decorator_on_target)
        redirect_operator(changes, torch, "is_autocast_enabled", when=_asks_about_cuda, fix=_about_target)


def _autocast_on_target(arguments: dict[str, Any]) -> None:
    if "device_type" not in inspect.signature(vars(torch).get("autocast", torch.cuda.amp.autocast).__init__).parameters:
        arguments["enabled"] = False
    elif target.is_cuda(arguments.get("device_type")):
        dtype = arguments.get("dtype") or torch.float16
        if _can_autocast(dtype):
            if arguments.get("enabled", True):
                half_precision.switch_on()
            arguments.update(device_type=target.device().type, dtype=dtype)
        else:  # The program then runs in the precision of its parameters.
            arguments.update(device_type="cpu", dtype=torch.bfloat16, enabled=False)


@functools.lru_cache(maxsize=None)
def _can_autocast(dtype: Any) -> bool:
    if dtype == torch.float16 and target.is_cpu() and not _has_fast_float16():
        return False
    trial = object.__new__(torch.autocast)
    with warnings.catch_warnings(record=True) as refusals:
        warnings.simplefilter("always")
        try:
            original(torch.autocast.__init__)(trial, target.device().type, dtype=dtype)
        except (RuntimeError, AssertionError, TypeError):
            return False
    return not refusals


def _has_fast_float16() -> bool:
    """Without such kernels a matrix product takes some twenty times as long, and the program seems to hang."""
    return has(torch, "get_autocast_dtype") and torch.ops.mkldnn._is_mkldnn_fp16_supported()


def _scaler_on_target(arguments: dict[str, Any]) -> None:
    if target.is_cuda(arguments.get("device", "cuda")):
        arguments["device"] = target.device().type
        if not _can_autocast(torch.float16):
            arguments["enabled"] = False


def _decorator_on_target(arguments: dict[str, Any]) -> None:
    if target.is_cuda(arguments.get("device_type")) and _can_autocast(torch.bfloat16):
        arguments["device_type"] = target.device().type


def _asks_about_cuda(device_type: str = "cuda") -> bool:
    return device_type == "cuda" and project.is_asking() and _can_autocast(torch.bfloat16)


def _about_target(stock: Any, device_type: str = "cuda") -> Any:
    return stock(target.device().type)
