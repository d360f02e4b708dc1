"""The only frames that stand between a user's line and a library's code in a working program.

`warnings` and `logging` step over frames whose file name holds both "importlib" and "_bootstrap".
This file's name therefore keeps a library's warnings on the line that they had without the shim.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any, Callable

    from .hook import ImportWatch
    from .layers import Layer


class WatchedLoader:
    """Stands in for a module's loader until the module starts to run, then gives the real one back."""

    def __init__(self, loader: Any, watch: ImportWatch) -> None:
        self._loader, self._watch = loader, watch

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self._loader.__class__

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_loader"), name)

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        self._watch.before(spec)  # Here, because this call is what loads an extension's library.
        return self._loader.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        spec: Any = getattr(module, "__spec__", None)
        if getattr(spec, "loader", None) is self:
            spec.loader = self._loader
        if getattr(module, "__loader__", None) is self:
            module.__loader__ = self._loader
        with self._watch:
            self._loader.exec_module(module)


def plain_function(_layer: Layer) -> Callable[..., Any]:
    """The wrapper may be given the original's globals, so it uses no global name and hides no likely one."""

    def wrapper(*args: Any, **kwargs: Any) -> Any:
        if _layer.takes(args, kwargs):
            return _layer.mend(_layer.inner, args, kwargs)
        return _layer.inner(*args, **kwargs)

    return wrapper


def wrapt_proxy(layer: Layer) -> Any:
    """For descriptors and other tools' proxies, which bind in ways that a plain function would lose."""
    import wrapt

    def wrapper(bound: Any, instance: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        # Patches see `self` or `cls` as the first argument, whichever wrapper carries them.
        full = args if instance is None else (instance, *args)
        if not layer.takes(full, kwargs):
            return bound(*args, **kwargs)
        return layer.mend(bound if instance is None else lambda _, /, *a, **k: bound(*a, **k), full, kwargs)

    return wrapt.FunctionWrapper(layer.inner, wrapper)
