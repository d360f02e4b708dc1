"""The operations through which a patch changes things. Each one records its own undo."""

from __future__ import annotations

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any, Callable, Mapping, Sequence

from . import hook, usage
from .layers import MISSING, Layer, layer_for, ordinary_wrapper, own_attribute, restore


class Changes:
    """Everything that one patch has done; handed to its `apply`."""

    def __init__(self, patch_id: str, on_failure: Callable[[Exception], None]) -> None:
        self._patch_id, self._on_failure = patch_id, on_failure
        self._undo_steps: list[Callable[[], object]] = []
        self._supplied: dict[ModuleType, dict[str, Callable[[], Any]]] = {}
        #: (module, name, original) for each wrapped name that `from module import name` could hold.
        self._displaced: list[tuple[ModuleType, str, Any]] = []

    def wrap(
        self,
        owner: Any,
        name: str,
        *,
        when: Callable[..., object],
        fix: Callable[..., Any],
        also_on: Sequence[Any] = (),
        build: Callable[[Layer], Any] = ordinary_wrapper,
    ) -> None:
        """Send the calls of `owner.name` for which `when(*args, **kwargs)` is true to `fix(stock, *args, **kwargs)`.

        Every other call reaches the original untouched. `also_on` lists other owners of the same object.
        """
        inner = _static_attribute(owner, name)
        home = sys.modules.get(getattr(inner, "__module__", None) or "")
        if isinstance(owner, ModuleType) and home is not None:
            also_on = [*also_on, home]  # pickle looks a function up where it was defined.
        others = [other for other in also_on if other is not owner and own_attribute(other, name) is inner]
        self._put_on(layer_for(self._patch_id, owner, name, inner, build), [owner, *others], when, fix)
        if isinstance(owner, ModuleType):
            self._displaced.append((owner, name, inner))

    def supply(self, owner: Any, name: str, value: Any) -> None:
        """Give a module or class a name that it lacks."""
        if isinstance(owner, ModuleType):
            self.supply_lazily(owner, name, lambda: value)
        elif not hasattr(owner, name):
            self.replace(owner, name, value)
            if isinstance(value, FunctionType):  # Wrapped so that its use is seen.
                self.wrap(owner, name, when=lambda *a, **k: True, fix=lambda stock, /, *a, **k: stock(*a, **k))

    def supply_lazily(self, module: ModuleType, name: str, get: Callable[[], Any]) -> None:
        """Give a module a name that it lacks; `get` is called at each access.

        It is served by the module's `__getattr__`, so `dir()` and `import *` stay as they were.
        """
        if module not in self._supplied:
            getters = self._supplied[module] = {}
            inner = vars(module).get("__getattr__") or _no_such_attribute(module)
            layer = layer_for(self._patch_id, module, "__getattr__", inner, ordinary_wrapper)
            self._put_on(layer, [module], getters.__contains__, lambda _, name: getters[name]())
        self._supplied[module][name] = get

    def supply_module(self, name: str, contents: Callable[[], Mapping[str, Any]], *, package: bool = False) -> None:
        """Make a missing module importable, and reachable as an attribute of its parent, which must be imported."""
        loader = _SuppliedLoader(self._patch_id, contents)
        parent_name, _, child = name.rpartition(".")

        def withdraw() -> None:
            hook.supplied.pop(name, None)
            module = sys.modules.get(name)
            if getattr(module, "__loader__", None) is loader:
                del sys.modules[name]
                if getattr(sys.modules.get(parent_name), "__dict__", {}).get(child) is module:
                    delattr(sys.modules[parent_name], child)

        self._undo_steps.append(withdraw)
        hook.supplied[name] = lambda: ModuleSpec(name, loader, is_package=package)  # type: ignore[arg-type]
        if parent_name in sys.modules:
            self.supply_lazily(sys.modules[parent_name], child, lambda: import_module(name))

    def replace(self, owner: Any, name: str, value: Any) -> None:
        """Set an attribute outright. Its use cannot be seen, so prefer `wrap` and `supply`."""
        previous = own_attribute(owner, name)
        setattr(owner, name, value)

        def put_back() -> None:
            if own_attribute(owner, name) is value:
                restore(owner, name, previous)

        self._undo_steps.append(put_back)

    def before_import(self, name: str, action: Callable[[ModuleSpec], bool]) -> None:
        """Call `action(spec)` just before that module is loaded; it returns whether it did anything.

        An ImportError from it reaches the importer.
        """
        self._watch(_Step(name, self, before=action))

    def after_import(self, name: str, action: Callable[[Any], None]) -> None:
        """Call `action(module)` once that module is imported, which may be now."""
        self._watch(_Step(name, self, after=action))

    def on_undo(self, step: Callable[[], object]) -> None:
        """For a change that the other operations cannot make."""
        self._undo_steps.append(step)

    def note_use(self) -> None:
        """Count this moment as a use of the patch. `wrap` and the `supply` operations do so themselves."""
        usage.record(self._patch_id)

    def _undo(self) -> None:
        while self._undo_steps:
            self._undo_steps.pop()()

    def _put_on(self, layer: Layer, owners: list[Any], when: Callable[..., object], fix: Callable[..., Any]) -> None:
        self._undo_steps.append(layer.take_off)
        layer.put_on(owners, when, fix)

    def _watch(self, step: _Step) -> None:
        self._undo_steps.append(lambda: hook.unwatch(step))
        hook.watch(step)
        step.deferred = True


class _Step(hook.Watcher):
    """A part of a patch that waits for an import. If it fails then, the whole patch fails."""

    def __init__(self, name: str, changes: Changes, before: Any = None, after: Any = None) -> None:
        super().__init__(name)
        self._changes, self._before, self._after = changes, before, after
        self.deferred = False

    def before(self, spec: ModuleSpec) -> None:
        try:
            if self._before and self._before(spec):
                self._changes.note_use()
        except ImportError:
            self._changes.note_use()
            raise
        except Exception as error:
            self._changes._on_failure(error)

    def after(self, module: Any, late: bool) -> None:
        try:
            if self._after:
                self._after(module)
        except Exception as error:
            if not self.deferred:
                raise
            self._changes._on_failure(error)


class _SuppliedLoader:
    def __init__(self, patch_id: str, contents: Callable[[], Mapping[str, Any]]) -> None:
        self._patch_id, self._contents = patch_id, contents

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        usage.record(self._patch_id)
        vars(module).update(self._contents())


def _static_attribute(owner: Any, name: str) -> Any:
    """The attribute as it is stored, with descriptors unbound."""
    for holder in owner.__mro__ if isinstance(owner, type) else [owner]:
        if (value := own_attribute(holder, name)) is not MISSING:
            return value
    return getattr(owner, name)


def _no_such_attribute(module: ModuleType) -> Callable[[str], Any]:
    def __getattr__(name: str) -> Any:
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

    return __getattr__
