"""Asks stock torch, on tensors of our own, whether it can do a call."""

from __future__ import annotations

import contextlib
import re
import threading
from typing import Any, Callable

from ..engine import versions

FIRST_UNTRIED = (2, 17)
# Anything else, such as running out of memory, says nothing about the kernel.
_ABOUT_DTYPES = r"(?i)not implemented for|scalar ?type|dtype|expected.*type|INTERNAL ASSERT|Half|BFloat16"


def autocast_dtype(device_type: str) -> Any:
    """The dtype that autocast is casting to on that device type, or None."""
    import torch

    native = torch._C
    if hasattr(native, "get_autocast_dtype"):
        is_on = native._is_autocast_available(device_type) and native.is_autocast_enabled(device_type)
        return native.get_autocast_dtype(device_type) if is_on else None
    if device_type == "cpu" and hasattr(torch, "autocast") and native.is_autocast_cpu_enabled():
        return native.get_autocast_cpu_dtype()
    if device_type == "cuda" and native.is_autocast_enabled():
        return native.get_autocast_gpu_dtype() if hasattr(torch, "autocast") else torch.float16
    return None


def still_raises(call: Callable[[], object]) -> bool:
    """For an open-ended gate: whether a call that failed on every release tried, without side effects, fails here."""
    if (0,) < (versions.release(versions.detect("torch")) or ()) < FIRST_UNTRIED:
        return True  # torch's first error costs 10 ms, too much to spend on a known answer.
    try:
        call()
    except (RuntimeError, TypeError, ValueError):
        return True
    return False


def refuses_dtypes(call: Callable[[], object], device_type: str = "cpu", autocast: Any = None) -> bool:
    return bool(re.search(_ABOUT_DTYPES, error_of(call, device_type, autocast)))


def error_of(call: Callable[[], object], device_type: str, autocast: Any) -> str:
    """Runs `call` in a thread of its own, where the caller's tracers, modes and fake tensors do not reach."""
    import torch

    errors = []

    def attempt() -> None:
        try:
            with contextlib.ExitStack() as stack:
                if autocast is not None and hasattr(torch, "autocast"):
                    stack.enter_context(torch.autocast(device_type, dtype=autocast))
                elif autocast is not None:
                    stack.enter_context(torch.cuda.amp.autocast())
                call()
        except Exception as error:
            errors.append(str(error))

    thread = threading.Thread(target=attempt, name="compatshim probe", daemon=True)
    thread.start()
    thread.join()
    return "".join(errors)
