"""Tells who is calling, so that what MXNet needs is given to MXNet alone."""

from __future__ import annotations

import sys
from types import FrameType
from typing import Iterator


def calling_modules() -> Iterator[str]:
    """The names of the modules on the stack, innermost first, without the shim's wrappers."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        name = str(frame.f_globals.get("__name__"))
        if not name.startswith(("compatshim.engine.", "compatshim.patches.", "wrapt.")):
            yield name
        frame = frame.f_back
