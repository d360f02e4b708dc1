"""The import hook: tells watchers when their modules load, and lets patches supply modules that are missing.

It wraps importlib's own search instead of joining `sys.meta_path`. So every finder is asked once and in its order,
wherever and whenever it was inserted, and whichever of them answers, the answer passes through here.
"""

import sys

from . import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any, Sequence

_importlib: "Any" = sys.modules["_frozen_importlib"]
_stock_find_spec = _importlib._find_spec


class Watcher:
    """Hears about the imports of the module `name`."""

    def __init__(self, name: str) -> None:
        self.name = name

    def before(self, spec: "ModuleSpec") -> None:
        """The module is about to be created."""

    def after(self, module: "Any", late: bool) -> None:
        """The module has run. `late`: it did so before the watch began, so others may have used it."""

    def missing(self) -> None:
        """No finder has the module."""

    def submodule_reloaded(self) -> None:
        """A module inside this top-level package was reloaded."""


class ImportWatch:
    """One import of a watched module; the module's code runs inside the `with` block."""

    def __init__(self, name: str, reloading: bool) -> None:
        self.name, self.reloading = name, reloading

    def before(self, spec: "ModuleSpec") -> None:
        for watcher in state.watchers.get(self.name, ()):  # Not a copy: a watcher may add others.
            watcher.before(spec)

    def __enter__(self) -> None:
        state.running_imports.add(self.name)

    def __exit__(self, error_type: "type | None", *_: object) -> None:
        state.running_imports.discard(self.name)
        if error_type is None:
            self.finish()

    def finish(self) -> None:
        if self.name not in sys.modules:
            return
        state.finishing_imports.add(self.name)
        try:
            package, dot, _ = self.name.partition(".")
            for watcher in list(state.watchers.get(self.name, ())):
                watcher.after(sys.modules[self.name], late=False)
            if self.reloading and dot:
                for watcher in list(state.watchers.get(package, ())):
                    watcher.submodule_reloaded()
        finally:
            state.finishing_imports.discard(self.name)


def _find_spec(name: str, path: "Sequence[str] | None", target: "Any" = None) -> "ModuleSpec | None":
    spec = _stock_find_spec(name, path, target)
    if spec is None:
        spec = _supplied_spec(name)
    reloading = target is not None and name.partition(".")[0] in state.watchers
    if spec is not None and spec.loader is not None and (reloading or state.watchers.get(name)):
        from .unseen_importlib_bootstrap import watched

        spec.loader = watched(spec.loader, ImportWatch(name, reloading))
    return spec


def _supplied_spec(name: str) -> "ModuleSpec | None":
    for watcher in state.watchers.get(name, ()):
        watcher.missing()
    for supplier in state.module_suppliers:  # Not a copy: a supplier may add others.
        if spec := supplier(name):
            return spec
    return None


def watch(watcher: Watcher) -> None:
    """Report every import of the watcher's module, starting with one that has happened already."""
    if not state.watchers:
        _install()
    name = watcher.name
    state.watchers.setdefault(name, []).append(watcher)
    module = sys.modules.get(name)
    if module is None or name in state.running_imports:
        return
    is_finishing = name in state.finishing_imports
    if is_finishing or not _join_running_import(name, getattr(module, "__spec__", None)):
        watcher.after(module, late=not is_finishing)


def unwatch(watcher: Watcher) -> None:
    state.watchers[watcher.name].remove(watcher)


def _install() -> None:
    for module in _importlib, sys.modules.get("importlib.util"):  # The second took the function by name.
        if getattr(module, "_find_spec", None) is _stock_find_spec:
            module._find_spec = _find_spec  # type: ignore[union-attr]


def _join_running_import(name: str, spec: "Any") -> bool:
    """Catch the end of an import that began without us: importlib then clears `spec._initializing`."""
    if not getattr(spec, "_initializing", False):
        return False
    real_class = type(spec)

    def set_attribute(self: "Any", attribute: str, value: "Any") -> None:
        try:
            if attribute == "_initializing" and not value:
                object.__setattr__(self, "__class__", real_class)
                state.running_imports.discard(name)
                ImportWatch(name, reloading=False).finish()
        finally:
            object.__setattr__(self, attribute, value)

    state.running_imports.add(name)
    spec.__class__ = type(real_class.__name__, (real_class,), {"__setattr__": set_attribute})
    if not spec._initializing:  # It ended in another thread meanwhile.
        spec._initializing = False
    return True
