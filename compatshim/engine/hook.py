"""The import hook: tells watchers when their modules load, and supplies modules that a release lacks."""

from __future__ import annotations

import sys
from _thread import get_ident

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any, Sequence

#: Specs for modules that patches supply, by name; a real module of that name wins.
supplied: dict[str, Any] = {}

_watchers: dict[str, list[Watcher]] = {}
_searching: set[tuple[int, str]] = set()
_running: set[str] = set()
_finishing: set[str] = set()


class Watcher:
    def __init__(self, name: str) -> None:
        self.name = name

    def before(self, spec: Any) -> None:
        """The module is about to be created."""

    def after(self, module: Any, late: bool) -> None:
        """The module has run. `late`: it did so before the watch began, so others may have used it."""

    def submodule_reloaded(self) -> None:
        """A module inside this top-level package was reloaded."""


class ImportWatch:
    """One import of a watched module; the module's code runs inside the `with` block."""

    def __init__(self, name: str, reloading: bool) -> None:
        self.name, self.reloading = name, reloading

    def before(self, spec: ModuleSpec) -> None:
        for watcher in _watching(self.name):
            watcher.before(spec)

    def __enter__(self) -> None:
        _running.add(self.name)

    def __exit__(self, error_type: type | None, *_: object) -> None:
        _running.discard(self.name)
        if error_type is None:
            self.finish()

    def finish(self) -> None:
        if self.name not in sys.modules:
            return
        _finishing.add(self.name)
        try:
            package, dot, _ = self.name.partition(".")
            for watcher in _watching(self.name):
                watcher.after(sys.modules[self.name], late=False)
            if self.reloading and dot:
                for watcher in _watching(package):
                    watcher.submodule_reloaded()
        finally:
            _finishing.discard(self.name)


class Finder:
    def find_spec(self, name: str, path: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        reloading = target is not None and name.partition(".")[0] in _watchers
        if name not in _watchers and name not in supplied and not reloading:
            return None
        search = get_ident(), name
        if search in _searching:  # Another tool's hook, asked below, is asking every finder in turn.
            return None
        _searching.add(search)
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        finally:
            _searching.discard(search)
        if spec is None and name in supplied:
            spec = supplied[name]()
        if spec is not None and hasattr(spec.loader, "exec_module"):
            from .unseen_importlib_bootstrap import WatchedLoader

            spec.loader = WatchedLoader(spec.loader, ImportWatch(name, reloading))  # type: ignore[assignment]
        return spec


_finder = Finder()


def watch(watcher: Watcher) -> None:
    """Report every import of the watcher's module, starting with one that has happened already."""
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)
    name = watcher.name
    _watchers.setdefault(name, []).append(watcher)
    module = sys.modules.get(name)
    if module is None or name in _running:
        return
    spec = getattr(module, "__spec__", None)
    if name in _finishing or not _join_running_import(name, spec):
        watcher.after(module, late=name not in _finishing)


def unwatch(watcher: Watcher) -> None:
    _watchers[watcher.name].remove(watcher)


def _watching(name: str) -> list[Watcher]:
    return list(_watchers.get(name, ()))


def _join_running_import(name: str, spec: Any) -> bool:
    """Catch the end of an import that began without us: importlib then clears `spec._initializing`."""
    if not getattr(spec, "_initializing", False):
        return False
    real_class = type(spec)

    def set_attribute(self: Any, attribute: str, value: Any) -> None:
        try:
            if attribute == "_initializing" and not value:
                object.__setattr__(self, "__class__", real_class)
                _running.discard(name)
                ImportWatch(name, reloading=False).finish()
        finally:
            object.__setattr__(self, attribute, value)

    _running.add(name)
    spec.__class__ = type(real_class.__name__, (real_class,), {"__setattr__": set_attribute})
    if not spec._initializing:  # It ended in another thread meanwhile.
        spec._initializing = False
    return True
