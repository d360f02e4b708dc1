"""Puts a family of rebuilt functions in place, as torch.<name> and as Tensor methods."""

from __future__ import annotations

import functools
from typing import Any, Callable

from compatshim import Changes
from compatshim.kit import always, ordinary_wrapper
from compatshim.kit.widening import written_to


def provide(changes: Changes, owner: Any, family: Callable[[], Any], name: str) -> None:
    """Supplies the function `name` of the module that `family` imports, in place of a stub if `owner` has one."""

    def implementation() -> Any:  # Loaded at first use, to keep `import torch` cheap.
        return getattr(family(), name)

    def call(*args: Any, out: Any = None, **kwargs: Any) -> Any:
        changes.note_use()  # Here, since torch.compile goes straight to this function.
        return written_to(out, _outside_autocast(implementation(), args, kwargs))

    def replace_stub(stub: Any, /, *args: Any, **kwargs: Any) -> Any:
        return call(*args, **kwargs)

    # TorchScript asks a function for this before it compiles the source, and torch.compile for the second.
    for_compilers: dict[str, Any] = {"__prepare_scriptable__": implementation, "_torchdynamo_inline": call}
    if name in vars(owner):
        build = functools.partial(ordinary_wrapper, **for_compilers)
        changes.wrap(owner, name, when=always, fix=replace_stub, build=build, raises=RuntimeError)
    else:
        call.__prepare_scriptable__ = implementation  # type: ignore[attr-defined]
        changes.supply(owner, name, call)


def _outside_autocast(function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    """Call the function as one operator that the CPU's autocast runs in float32, as it ran the original."""
    import torch

    if not getattr(torch._C, "_is_any_autocast_enabled", bool)():
        return function(*args, **kwargs)

    def widened(value: Any) -> Any:
        is_narrow = isinstance(value, torch.Tensor) and value.dtype in (torch.bfloat16, torch.float16)
        return value.float() if is_narrow and value.device.type == "cpu" else value

    with torch.autocast("cpu", enabled=False):
        return function(*map(widened, args), **{name: widened(value) for name, value in kwargs.items()})
