"""torch.amp's `autocast`, and its decorators for autograd Functions, which take a device type."""

from __future__ import annotations

import functools
from typing import Any

import torch

from compatshim.kit import release

from ._autocast_state import get_autocast_dtype, is_autocast_enabled


class _Autocast(torch.autocast):
    """torch 1.10's class takes `enabled` second, and the rest only by keyword and never as None."""

    def __init__(self, device_type: str, dtype: Any = None, enabled: bool = True, cache_enabled: Any = None) -> None:
        options = {"dtype": dtype, "cache_enabled": cache_enabled}
        super().__init__(device_type, enabled=enabled, **{name: it for name, it in options.items() if it is not None})


autocast = _Autocast if (release(torch.__version__) or ()) < (1, 11) else torch.autocast


def _check(device_type: object) -> None:
    if not isinstance(device_type, str):
        raise ValueError(f"device_type must be a str, such as 'cuda'; got {type(device_type).__name__}")


def _cast(value: Any, device_type: str, dtype: Any) -> Any:
    if isinstance(value, torch.Tensor):
        eligible = value.is_floating_point() and value.device.type == device_type and value.dtype != torch.float64
        return value.to(dtype) if eligible else value
    if isinstance(value, dict):
        return {key: _cast(item, device_type, dtype) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_cast(item, device_type, dtype) for item in value)
    return value


def custom_fwd(fwd: Any = None, *, device_type: str, cast_inputs: Any = None) -> Any:
    _check(device_type)
    if fwd is None:
        return functools.partial(custom_fwd, device_type=device_type, cast_inputs=cast_inputs)

    @functools.wraps(fwd)
    def forward(ctx: Any, /, *args: Any, **kwargs: Any) -> Any:
        is_enabled = is_autocast_enabled(device_type)
        # The names that torch.cuda.amp.custom_bwd reads, so the two generations can be mixed.
        ctx._dtype, ctx._fwd_used_autocast = get_autocast_dtype(device_type), is_enabled and cast_inputs is None
        if cast_inputs is None or not is_enabled:
            return fwd(ctx, *args, **kwargs)
        with torch.autocast(device_type, enabled=False):
            return fwd(ctx, *_cast(args, device_type, cast_inputs), **_cast(kwargs, device_type, cast_inputs))

    return forward


def custom_bwd(bwd: Any = None, *, device_type: str) -> Any:
    _check(device_type)
    if bwd is None:
        return functools.partial(custom_bwd, device_type=device_type)

    @functools.wraps(bwd)
    def backward(ctx: Any, /, *args: Any, **kwargs: Any) -> Any:
        # With nothing to switch, skip the block: old releases warn about a disabled one without a GPU.
        if not ctx._fwd_used_autocast and not is_autocast_enabled(device_type):
            return bwd(ctx, *args, **kwargs)
        dtype = getattr(ctx, "_dtype", get_autocast_dtype(device_type))
        with torch.autocast(device_type, enabled=ctx._fwd_used_autocast, dtype=dtype):
            return bwd(ctx, *args, **kwargs)

    return backward
