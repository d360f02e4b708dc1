"""Supplies a package to old code only, and keeps it from code that has a fallback, even once it is imported."""

from __future__ import annotations

import builtins
import functools
import importlib.util
import sys
from typing import Any, Callable, Mapping, NoReturn

from compatshim import Changes

from ..engine import caller, state
from ..engine.supplies import is_supplied
from ..era import old_code
from ._supply import advice

#: These import on behalf of their caller, to load a checkpoint.
_UNPICKLERS = ("pickle", "torch")


def supply_to_old_code(changes: Changes, modules: Mapping[str, Callable[[], Mapping[str, Any]]], real: str) -> None:
    """Serves `modules`, by full name. The first is the package, and `real` says how to get all of it."""
    package = next(iter(modules))

    def is_ours() -> bool:
        return is_supplied(sys.modules.get(package))

    def refuse_module(name: str) -> None:
        if name.startswith(f"{package}.") and name not in modules and is_ours():
            raise ModuleNotFoundError(f"{name} {advice(package, real)}", name=package)

    def contents(name: str) -> dict[str, Any]:
        def refuse(attribute: str) -> NoReturn:
            raise AttributeError(f"module {name!r} has no attribute {attribute!r}: it {advice(package, real)}")

        # A class takes the address that it is first served at, and a pickle names the innermost module.
        for child in modules:
            if child.rpartition(".")[0] == name:
                importlib.import_module(child)
        if name == package:
            _hide_from_probes(changes, package)
        return {**modules[name](), "__getattr__": refuse}

    for name in modules:
        when = _importer_is_old if name == package else is_ours
        changes.supply_module(name, functools.partial(contents, name), package=True, when=when)
    state.module_suppliers.append(refuse_module)
    changes.on_undo(lambda: state.module_suppliers.remove(refuse_module))


def _importer_is_old() -> bool:
    importers = (frame for frame in caller.frames() if caller.package_of(frame) not in _UNPICKLERS)
    importer = next(importers, None)
    return importer is not None and old_code.is_old_frame(importer)


def _hide_from_probes(changes: Changes, package: str) -> None:
    """Python answers from `sys.modules` without asking any finder, so each way of asking is wrapped."""

    def is_named(name: object = "", *_: Any, **__: Any) -> bool:
        return isinstance(name, str) and name.partition(".")[0] == package

    def has_a_fallback(name: object = "", *_: Any, **__: Any) -> bool:
        return is_named(name) and caller.has_fallback(ModuleNotFoundError)

    def is_guarded_import(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> bool:
        is_for_pickle = isinstance(fromlist, list)  # A statement passes a tuple or None.
        return level == 0 and not is_for_pickle and has_a_fallback(name)

    def find_nothing(*_: Any, **__: Any) -> NoReturn:
        raise ModuleNotFoundError(f"No module named {package!r}", name=package)

    changes.wrap(builtins, "__import__", when=is_guarded_import, fix=find_nothing, notes_use=False)
    changes.wrap(importlib, "import_module", when=has_a_fallback, fix=find_nothing, notes_use=False)
    changes.wrap(importlib.util, "find_spec", when=is_named, fix=lambda *_, **__: None, notes_use=False)
