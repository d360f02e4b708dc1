"""Asks stock torch, on tensors of our own, whether it can do a call."""

from __future__ import annotations

import contextlib
import threading
from typing import Any, Callable

from ..engine import versions

FIRST_UNTRIED = (2, 17)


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


def refuses_dtypes(call: Callable[..., object], *dtypes: Any, device_type: str = "cpu", autocast: Any = None) -> bool:
    """Whether `call(*dtypes)` fails, although it works in float32. So no error's wording has to be known."""
    import torch

    if error_of(lambda: call(*dtypes), device_type, autocast) is None:
        return False
    return error_of(lambda: call(*(dtype and torch.float32 for dtype in dtypes)), device_type, None) is None


def error_of(call: Callable[[], object], device_type: str, autocast: Any) -> Exception | None:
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
            errors.append(error)

    thread = threading.Thread(target=attempt, name="compatshim probe", daemon=True)
    thread.start()
    thread.join()
    return errors[0] if errors else None
