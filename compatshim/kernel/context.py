"""Whether anything is recording or transforming torch's operators. It would not see the kernel's work."""

from __future__ import annotations

import torch
import torch.autograd.forward_ad as forward_ad


def _never() -> bool:
    return False


# Each of these arrived with the feature that it reports on.
is_compiling = getattr(getattr(torch, "compiler", None), "is_compiling", getattr(torch._utils, "is_compiling", _never))
_in_func_transform = getattr(torch._C, "_are_functorch_transforms_active", _never)
_in_dispatch_mode = getattr(torch._C, "_len_torch_dispatch_stack", _never)
_in_function_mode = getattr(torch._C, "_is_torch_function_mode_enabled", _never)
is_tracing = torch._C._get_tracing_state


def is_transformed() -> bool:
    """True under compile, export, tracing, torch.func and dispatch modes such as FakeTensor's."""
    return bool(is_compiling() or is_tracing() or _in_func_transform() or _in_dispatch_mode())


def is_plain_eager() -> bool:
    """Whether operators just run: not transformed, not watched by a function mode, and with no forward-mode AD."""
    return not (is_transformed() or _in_function_mode() or forward_ad._current_level >= 0)
