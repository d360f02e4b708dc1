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


def watched(loader: Any, watch: Any) -> Any:
    """A stand-in for the loader, which runs the module's code inside the hook's `watch`."""
    return _Loader(loader, watch) if hasattr(loader, "exec_module") else _LegacyLoader(loader, watch)


class _LoaderStandIn:
    def __init__(self, loader: Any, watch: Any) -> None:
        self._loader, self._watch = loader, watch

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self._loader.__class__

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_loader"), name)


class _Loader(_LoaderStandIn):
    """Gives the real loader back when the module starts to run."""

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


class _LegacyLoader(_LoaderStandIn):
    """For a loader that has only `load_module`, as zipimport's had before Python 3.10."""

    def load_module(self, name: str) -> ModuleType:
        with self._watch:
            return self._loader.load_module(name)


def call_through(layer: Any) -> Callable[..., Any]:
    """What a wrapper does when it is called."""

    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            is_broken = layer.when(*args, **kwargs)
        except Exception as error:
            is_broken = layer.when_failed(error)
        if is_broken:
            return layer.mend(layer.inner, args, kwargs)
        return layer.inner(*args, **kwargs)

    def call_and_rescue(*args: Any, **kwargs: Any) -> Any:
        try:
            return layer.inner(*args, **kwargs)
        except Exception as error:
            if not layer.takes(args, kwargs):
                raise
            failure = type(error)
        return layer.rescue(failure, args, kwargs)

    return call_and_rescue if layer.after_failure else call


def wrapt_proxy(layer: Any) -> Any:
    """For classes and other tools' descriptors, which bind in ways that our own proxy would lose."""
    import wrapt

    def wrapper(bound: Any, instance: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        # Patches see `self` or `cls` as the first argument, whichever wrapper carries them.
        full = args if instance is None else (instance, *args)
        stock = bound if instance is None else lambda _, /, *args, **kwargs: bound(*args, **kwargs)
        if not layer.after_failure:
            return layer.mend(stock, full, kwargs) if layer.takes(full, kwargs) else bound(*args, **kwargs)
        try:
            return bound(*args, **kwargs)
        except Exception as error:
            if not layer.takes(full, kwargs):
                raise
            return layer.mend(stock, full, kwargs, type(error))

    return wrapt.FunctionWrapper(layer.inner, wrapper)


def module_getattr(dispatcher: Any, library: Callable[[str], Any] | None, missing: object) -> Callable[[str], Any]:
    """Turns to the dispatcher only for a name that the library's own `__getattr__`, if it has one, refuses."""

    def __getattr__(name: str) -> Any:
        try:
            if library is not None:
                return library(name)
            raise AttributeError(f"module {dispatcher.module.__name__!r} has no attribute {name!r}")
        except (AttributeError, ImportError):
            value = dispatcher.supplied(name)
            if value is missing:
                raise
            return value

    return __getattr__
