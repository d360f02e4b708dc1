"""The operations through which a patch changes things. Each one records its own undo."""

from __future__ import annotations

import sys

from . import hook, state, supplies, usage
from .layers import MISSING, Layer, layer_for, ordinary_wrapper, own_attribute, restore, stored_attribute
from .supplies import Dispatcher, ModuleType, SuppliedAttribute, SuppliedLoader, Supply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any, Callable, Mapping, Sequence


class Changes:
    """Everything that one patch has done; handed to its `apply`."""

    def __init__(self, patch_id: str, on_failure: Callable[[Exception], None]) -> None:
        self._patch_id, self._on_failure = patch_id, on_failure
        self._undo_steps: list[Callable[[], object]] = []
        self._supplied_names: dict[Any, dict[str, Supply]] = {}
        #: (module, name, original) for each wrapped name that `from module import name` could hold.
        self._displaced: list[tuple[Any, str, Any]] = []

    def wrap(
        self,
        owner: Any,
        name: str,
        *,
        when: Callable[..., object],
        fix: Callable[..., Any],
        also_on: Sequence[Any] = (),
        build: Callable[[Layer], Any] = ordinary_wrapper,
        raises: type | None = None,
        notes_use: bool = True,
        after_failure: bool = False,
    ) -> None:
        """Send the calls of `owner.name` for which `when(*args, **kwargs)` is true to `fix(stock, *args, **kwargs)`.

        Every other call reaches the original untouched.

        also_on    other owners of the same object; the packages around a function's own module need no listing
        build      makes the wrapper, for callables that need a special one
        raises     what the original raises for those calls; a caller with its own fallback for that gets the original
        notes_use  False if `fix` finds out only later whether it was needed, and calls `note_use` itself
        after_failure  call the original first, and ask `when` only if it raises; for one that then has changed nothing
        """
        stored = stored_attribute(owner, name)
        if stored is MISSING:
            stored = getattr(owner, name)
        if isinstance(owner, ModuleType):
            also_on = [*also_on, *_packages_around(getattr(stored, "__module__", None))]
            also_on += _packages_around(owner.__name__)
            self._displaced.append((owner, name, stored))
        others = [other for other in also_on if other is not owner and own_attribute(other, name) is stored]
        layer = layer_for(self._patch_id, owner, name, stored, build, after_failure)
        layer.raises, layer.notes_use = raises, notes_use
        self._undo_steps.append(layer.take_off)
        layer.put_on([owner, *others], when, fix)

    def supply(self, owner: Any, name: str, value: Any) -> None:
        """Give a module or class a name that it lacks. A caller that is only asking does not see it."""
        if isinstance(owner, (ModuleType, type)):
            self.supply_lazily(owner, name, lambda: value)
        elif not hasattr(owner, name):
            self.replace(owner, name, value)

    def supply_lazily(self, module: Any, name: str, get: Callable[[], Any]) -> None:
        """Like `supply`, for a module or a class; `get` is called at each access."""
        supply = Supply(self._patch_id, get)
        if isinstance(module, type):
            self._supply_attribute(module, name, supply)
            return
        if module not in self._supplied_names:
            self._supplied_names[module] = {}
            self._add_names(module, self._supplied_names[module].get)
        self._supplied_names[module][name] = supply

    def supply_module(
        self,
        name: str,
        contents: Callable[[], Mapping[str, Any]],
        *,
        package: bool = False,
        when: Callable[[], bool] = lambda: True,
    ) -> None:
        """Make a missing module importable, and reachable as an attribute of its parent, if that is imported.

        when  asked at each import that finds nothing; if it is false, the import fails as it would have
        """
        loader = SuppliedLoader(Supply(self._patch_id, contents))
        self._add_modules(lambda wanted: loader.spec(name, package) if wanted == name and when() else None)
        parent, _, child = name.rpartition(".")
        if parent in sys.modules:
            self.supply_lazily(sys.modules[parent], child, lambda: supplies.submodule(name))

    def replace(self, owner: Any, name: str, value: Any) -> None:
        """Set an attribute outright. Everyone sees it and its use cannot be seen, so prefer `wrap` and `supply`."""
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

    def _add_names(self, module: Any, source: Callable[[str], Supply | None]) -> None:
        dispatcher = Dispatcher.of(module)
        dispatcher.sources.append(source)
        self._undo_steps.append(lambda: dispatcher.remove(source))

    def _add_modules(self, supplier: Callable[[str], ModuleSpec | None]) -> None:
        state.module_suppliers.append(supplier)
        self._undo_steps.append(lambda: supplies.withdraw_modules(self._patch_id))
        self._undo_steps.append(lambda: state.module_suppliers.remove(supplier))

    def _supply_attribute(self, owner: type, name: str, supply: Supply) -> None:
        stored = stored_attribute(owner, name)
        if stored is MISSING or (type(stored) is SuppliedAttribute and stored.holder is not owner):
            self.replace(owner, name, SuppliedAttribute(owner, name, supply))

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


def _packages_around(name: object) -> list[Any]:
    """That module, where pickle looks a function up, and its parents, which may export it too."""
    found = []
    while isinstance(name, str) and name:
        if isinstance(sys.modules.get(name), ModuleType):
            found.append(sys.modules[name])
        name = name.rpartition(".")[0]
    return found
