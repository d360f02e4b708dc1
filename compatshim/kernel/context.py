"""Whether anything is recording or transforming torch's operators. It would not see the kernel's work."""

from __future__ import annotations

import torch
import torch.autograd.forward_ad as forward_ad


def _never() -> bool:
    return False


# Each of these arrived with the feature that it reports on.
is_compiling = getattr(getattr(torch, "compiler", torch._utils), "is_compiling", None) or getattr(
    torch._utils, "is_compiling", _never
)
_in_func_transform = getattr(torch._C, "_are_functorch_transforms_active", _never)
_dispatch_modes = getattr(torch._C, "_len_torch_dispatch_stack", _never)
is_tracing = torch._C._get_tracing_state


def is_plain_eager() -> bool:
    """False under compile, export, tracing, torch.func, forward-mode AD and dispatch modes such as FakeTensor's."""
    return not (
        is_compiling() or is_tracing() or _in_func_transform() or _dispatch_modes() or forward_ad._current_level >= 0
    )
