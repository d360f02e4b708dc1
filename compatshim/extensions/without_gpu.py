"""Without a GPU, a CUDA extension that is loaded at import is built only if the program comes to call it."""

from __future__ import annotations

import functools
import inspect
import os
import threading
from types import ModuleType
from typing import Any, Callable

import torch

from compatshim import Changes

from ..engine import caller, settings
from . import sources

_building = threading.local()


def listed(files: Any) -> list[Any]:
    return [files] if isinstance(files, (str, os.PathLike)) else list(files)


def is_building_for_old_code() -> bool:
    """Returns whether a build that was put off is running. Its caller may be a library by now."""
    return getattr(_building, "is_running", False)


def build_at_the_first_call(changes: Changes, builder: Any, when: Callable[[], bool]) -> None:
    def load(stock: Any, *args: Any, **kwargs: Any) -> Any:
        given = inspect.signature(stock).bind(*args, **kwargs).arguments
        has_cuda = (
            given.get("cuda_sources") or given.get("with_cuda") or sources.has_cuda(listed(given.get("sources", [])))
        )
        if not has_cuda or _has_a_gpu():
            return stock(*args, **kwargs)
        changes.note_use()
        build = functools.partial(_build, given["name"], functools.partial(stock, *args, **kwargs))
        # Operators for `torch.ops` must be there at once, and code with a fallback must learn now whether to take it.
        is_needed_now = not given.get("is_python_module", True) or caller.has_fallback(RuntimeError, "torch")
        return build() if is_needed_now else _Unbuilt(given["name"], build)

    for name in "load", "load_inline":
        changes.wrap(builder, name, when=lambda *_, **__: when(), fix=load, notes_use=False)


def _has_a_gpu() -> bool:
    return torch.cuda.is_available() and settings.DEVICE.partition(":")[0] in ("", "cuda")


def _build(name: str, load: Callable[[], Any]) -> Any:
    advice = "Switch the project to its plain PyTorch version of these operators, or use a GPU."
    if not settings.ERA:  # Only an era's build makes sure that a kernel does not fail in silence.
        raise RuntimeError(f"{name!r} is a custom CUDA extension, which cannot run on {settings.DEVICE}. {advice}")
    _building.is_running = True
    try:
        return load()
    except (RuntimeError, OSError, ImportError) as error:
        raise RuntimeError(f"the CUDA extension {name!r} is needed, and did not build: {error}\n{advice}") from error
    finally:
        _building.is_running = False


class _Unbuilt(ModuleType):
    """Stands for the extension. Its functions may be taken by name without a build."""

    def __init__(self, name: str, build: Callable[[], Any]) -> None:
        super().__init__(name)
        self._built = functools.lru_cache(maxsize=None)(build)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return lambda *args, **kwargs: getattr(self._built(), name)(*args, **kwargs)
