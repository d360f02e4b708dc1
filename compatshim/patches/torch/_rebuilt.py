"""Puts a family of rebuilt functions in place, as torch.<name> and as Tensor methods."""

from __future__ import annotations

from typing import Any

from compatshim import Changes

from .._tables import At, always
from ._widening import written_to


def provide(changes: Changes, owner: Any, module: str, name: str) -> None:
    """Supplies the function `name` of our `module`, in place of a stub if `owner` has one."""
    implementation = At(f"{__package__}.{module}:{name}")  # Loaded at first use, to keep `import torch` cheap.

    def call(*args: Any, out: Any = None, **kwargs: Any) -> Any:
        return written_to(out, implementation.get()(*args, **kwargs))

    call.__module__, call.__name__, call.__qualname__ = "torch", name, name
    if name in vars(owner):
        changes.wrap(owner, name, when=always, fix=lambda _, /, *args, **kwargs: call(*args, **kwargs))
    else:
        changes.supply(owner, name, call)
    # TorchScript asks a function for this before it compiles the source.
    changes.replace(vars(owner).get(name, call), "__prepare_scriptable__", implementation.get)
