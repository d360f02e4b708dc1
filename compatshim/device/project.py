"""Who is asking. The project is told that there is one GPU, and other code is told the truth."""

from __future__ import annotations

from compatshim.engine import caller
from compatshim.era import old_code


def is_asking(*_: object, **__: object) -> bool:
    """Ignores its arguments, so that it can be the `when` of any wrapper."""
    for frame in caller.frames():
        file = frame.f_code.co_filename
        return old_code.is_in_the_project(file) or (
            caller.module_of(frame) == "__main__" and not frame.f_globals.get("__file__")
        )
    return False


def is_torch_asking() -> bool:
    return caller.module().partition(".")[0] == "torch"
