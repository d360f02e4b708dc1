"""Which patches a program really used, and where first."""

from __future__ import annotations

import os
import sys
from types import FrameType

from .activation import patched_packages

#: "file:line" by patch id. None until `start`, because torch.compile cannot trace a look at the stack.
first_uses: dict[str, str] | None = None


def start() -> dict[str, str]:
    global first_uses
    if first_uses is None:
        first_uses = {}
    return first_uses


def record(patch_id: str) -> None:
    if first_uses is not None and patch_id not in first_uses:
        first_uses[patch_id] = _caller()


def _caller() -> str:
    """The innermost line that belongs neither to us, to Python nor to a patched package."""
    passed_over = {"compatshim", "wrapt", *patched_packages()}
    standard_library = os.path.dirname(os.__file__)
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        file = frame.f_code.co_filename
        is_python = file.startswith("<frozen") or (file.startswith(standard_library) and "-packages" not in file)
        if not is_python and str(frame.f_globals.get("__name__")).partition(".")[0] not in passed_over:
            return f"{file}:{frame.f_lineno}"
        frame = frame.f_back
    return "an unknown line"
