"""Puts a family of rebuilt functions in place, as torch.<name> and as Tensor methods."""

from __future__ import annotations

from typing import Any

from compatshim import Changes

from .._tables import At, always


def _calls(module: str, name: str) -> Any:
    """The implementations load at their first use, to keep `import torch` cheap."""
    implementation = At(f"{__package__}.{module}:{name}")

    def call(*args: Any, **kwargs: Any) -> Any:
        return implementation.get()(*args, **kwargs)

    call.__module__, call.__name__, call.__qualname__ = "torch", name, name
    return call


def supply_function(changes: Changes, owner: Any, module: str, name: str) -> None:
    changes.supply(owner, name, _calls(module, name))


def replace_stub(changes: Changes, owner: Any, module: str, name: str) -> None:
    call = _calls(module, name)
    changes.wrap(owner, name, when=always, fix=lambda _, /, *args, **kwargs: call(*args, **kwargs))
