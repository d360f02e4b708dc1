"""Serves the names, attributes and modules that patches supply, to callers that cannot do without them."""

from __future__ import annotations

import sys

from . import state, usage
from . import unseen_importlib_bootstrap as unseen
from .layers import MISSING, own_attribute, restore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any, Callable, Mapping

    from .rows import Row

ModuleType: Any = type(sys)


class Supply:
    """One thing that a patch supplies. `get` may return MISSING, and the look-up then fails as it would have."""

    def __init__(self, patch_id: str, get: Callable[[], Any], row: Row | None = None) -> None:
        self.patch_id, self.get = patch_id, get
        self.row, self.release = (row.name, row.release) if row else ("", "")
        self.answer_to_compiler: bool | None = None

    def is_hidden(self) -> bool:
        """From a caller that is only asking, unless that is the plugin which supplies it."""
        from . import caller

        home = getattr(state.records[self.patch_id].patch.reproducer, "__module__", None)
        if (answer := caller.traced_code_may_ask()) is not None:
            self.answer_to_compiler = answer
        elif self.answer_to_compiler is not None and not caller.looks_up_by_itself():
            answer = self.answer_to_compiler  # Compiled code checks before each run that the answer still holds.
        else:
            answer = caller.is_only_asking()
        return answer and caller.module() != home and not self.is_shown()

    def is_shown(self) -> bool:
        return state.shows_supply is not None and state.shows_supply(self)

    def take(self, module: str, qualified_name: str, is_a_use: bool = True) -> Any:
        value = self.get()
        if value is not MISSING:
            if is_a_use:
                usage.record(self.patch_id, self.row)
            _relabel(value, module, qualified_name)
        return value


def _relabel(value: Any, module: str, qualified_name: str) -> None:
    """Gives a function or class of ours the address that it is served at, so that no pickle names compatshim."""
    is_definition = issubclass(type(value), (type, type(_relabel)))
    if is_definition and str(value.__module__).startswith("compatshim."):
        value.__module__, value.__qualname__ = module, qualified_name
        value.__name__ = qualified_name.rpartition(".")[2]


class Dispatcher:
    """A module's one `__getattr__`, however many patches and rows supply names to it."""

    def __init__(self, module: Any) -> None:
        self.module = module
        #: Each gives the Supply for a name, or None.
        self.sources: list[Callable[[str], Supply | None]] = []
        #: Only a program that needed the shim can hold a module of ours, so there nothing is hidden.
        self.is_ours = is_supplied(module)
        self.displaced = {name: own_attribute(module, name) for name in ("__getattr__", "__dir__")}
        library = self.displaced["__getattr__"]
        lookup: Any = unseen.module_getattr(self, None if library is MISSING else library, MISSING)
        lookup.dispatcher = self
        for name in ("__module__", "__qualname__", "__doc__") if hasattr(library, "__qualname__") else ():
            setattr(lookup, name, getattr(library, name))  # `dir` lists the library's own, so ours passes for it.
        self.installed = {"__getattr__": lookup}
        if library is MISSING and self.displaced["__dir__"] is MISSING:
            self.installed["__dir__"] = self._names_without_ours
        vars(module).update(self.installed)

    @staticmethod
    def of(module: Any) -> Dispatcher:
        found = getattr(own_attribute(module, "__getattr__"), "dispatcher", None)
        return found if type(found) is Dispatcher and found.module is module else Dispatcher(module)

    def remove(self, source: Callable[[str], Supply | None]) -> None:
        self.sources.remove(source)
        for name, ours in () if self.sources else self.installed.items():
            if own_attribute(self.module, name) is ours:
                restore(self.module, name, self.displaced[name])

    def _names_without_ours(self) -> list[str]:
        names = [name for name in vars(self.module) if name not in self.installed]
        return [*names, *getattr(self.module, "__all__", ())] if self.is_ours else names

    def supplied(self, name: str) -> Any:
        for source in list(self.sources):
            supply = source(name)
            if supply is None:
                continue
            value = self._from_the_modules_class(name)
            if value is MISSING and (self.is_ours or not supply.is_hidden()):
                value = supply.take(self.module.__name__, name)
            if value is not MISSING:
                return value
        return MISSING

    def _from_the_modules_class(self, name: str) -> Any:
        """Python would ask a lazy module's class only after us."""
        try:
            return type(self.module).__getattr__(self.module, name)
        except (AttributeError, ImportError):
            return MISSING


class SuppliedAttribute:
    """Stands in a class for an attribute that it lacks. Whatever answered for that name before still does."""

    def __init__(self, holder: type, name: str, supply: Supply) -> None:
        self.holder, self.name, self.supply = holder, name, supply

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        owner = owner or type(instance)
        value = self._in_a_later_base(owner)
        if value is MISSING and instance is not None and hasattr(owner, "__getattr__"):
            asker = sys._getframe(1)
            if asker.f_code.co_name == "__getattr__" and asker.f_locals.get("self") is instance:
                # pandas' ends by asking the class once more.
                raise AttributeError(f"{owner.__name__!r} object has no attribute {self.name!r}")
            try:
                return owner.__getattr__(instance, self.name)
            except AttributeError:
                pass
        if value is MISSING and not self.supply.is_hidden():
            is_listed = "dir" in sys._getframe(1).f_code.co_names  # Tools read everything that `dir` gives.
            value = self.supply.take(self.holder.__module__, f"{self.holder.__qualname__}.{self.name}", not is_listed)
        if value is MISSING:
            subject = f"type object {owner.__name__!r}" if instance is None else f"{owner.__name__!r} object"
            raise AttributeError(f"{subject} has no attribute {self.name!r}")
        return type(value).__get__(value, instance, owner) if hasattr(type(value), "__get__") else value

    def _in_a_later_base(self, owner: type) -> Any:
        for base in owner.__mro__[owner.__mro__.index(self.holder) + 1 :]:
            value = own_attribute(base, self.name)
            if value is not MISSING and type(value) is not SuppliedAttribute:
                return value
        return MISSING


class SuppliedLoader:
    """Loads a module that a patch supplies."""

    def __init__(self, supply: Supply) -> None:
        #: Its `get` gives the module's contents, as a mapping.
        self.supply = supply

    def spec(self, name: str, is_package: bool) -> ModuleSpec | None:
        from importlib.machinery import ModuleSpec

        from . import caller

        if caller.is_only_asking_for_a_module() and not self.supply.is_shown():
            return None
        return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        contents: Mapping[str, Any] = self.supply.get()
        usage.record(self.supply.patch_id, self.supply.row)
        for name, value in contents.items():
            _relabel(value, module.__name__, name)
        vars(module).update(contents)
        parent, _, child = module.__name__.rpartition(".")
        if child in getattr(sys.modules.get(parent), "__dict__", ()):
            _ignore_next_assignment(sys.modules[parent], child)


def _ignore_next_assignment(package: Any, name: str) -> None:
    """Keep an import from putting a supplied module in the place of the package's function of the same name."""
    kind: Any = type(package)

    def assign(self: Any, attribute: str, value: Any) -> None:
        if attribute == name:
            kind.__setattr__(self, "__class__", kind)
        else:
            kind.__setattr__(self, attribute, value)

    package.__class__ = type(kind.__name__, (kind,), {"__setattr__": assign})


def is_supplied(module: Any) -> bool:
    return type(module) is ModuleType and type(vars(module).get("__loader__")) is SuppliedLoader


def withdraw_modules(patch_id: str) -> None:
    """Forgets the modules that the patch has supplied."""
    for name, module in sys.modules.copy().items():
        if is_supplied(module) and module.__loader__.supply.patch_id == patch_id:  # type: ignore[union-attr]
            del sys.modules[name]
            parent, _, child = name.rpartition(".")
            if getattr(sys.modules.get(parent), "__dict__", {}).get(child) is module:
                delattr(sys.modules[parent], child)


def submodule(name: str) -> Any:
    """A supplied module as an attribute of its parent."""
    try:
        __import__(name)
    except ModuleNotFoundError as error:
        if error.name != name:
            raise
        return MISSING
    return sys.modules[name]
