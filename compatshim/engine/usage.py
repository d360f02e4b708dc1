"""Which patches a program really used, and where first."""

from __future__ import annotations

import os
import sys

from .activation import patched_packages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Callable

#: "file:line" by patch id. None until `start`, because a look at the stack takes time.
first_uses: dict[str, str] | None = None
_listeners: list[Callable[[str, str], None]] = []


def start(on_first_use: Callable[[str, str], None] | None = None) -> dict[str, str]:
    global first_uses
    if on_first_use:
        _listeners.append(on_first_use)
    if first_uses is None:
        first_uses = {}
    return first_uses


def record(patch_id: str) -> None:
    if first_uses is not None and patch_id not in first_uses:
        place = first_uses[patch_id] = _caller()
        for listener in _listeners:
            listener(patch_id, place)


# What torch.compiler.assume_constant_result sets: torch.compile calls the function while it traces, so
# recording adds no graph break and no guard.
record._dynamo_marked_constant = True  # type: ignore[attr-defined]


def _caller() -> str:
    """The innermost line that belongs neither to us, to Python nor to a patched package."""
    passed_over = {"compatshim", "wrapt", *patched_packages()}
    standard_library = os.path.dirname(os.__file__)
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        file = frame.f_code.co_filename
        is_python = file.startswith("<frozen") or (file.startswith(standard_library) and "-packages" not in file)
        is_ours = file.startswith(os.path.dirname(__file__))  # A wrapper runs with its original's globals.
        if not (is_python or is_ours) and str(frame.f_globals.get("__name__")).partition(".")[0] not in passed_over:
            return f"{file}:{frame.f_lineno}"
        frame = frame.f_back
    return "an unknown line"
