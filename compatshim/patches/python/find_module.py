from __future__ import annotations

import sys
from importlib import machinery
from typing import Any

from compatshim import Changes, Patch


def find_module(finder: Any, fullname: str, *path: Any) -> Any:
    spec = finder.find_spec(fullname, *path)
    return None if spec is None else spec.loader


class OldFinders:
    """Asks the finders on sys.meta_path that have only `find_module`, which the import system now passes over."""

    def __init__(self, changes: Changes) -> None:
        self.changes = changes

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        from importlib.util import spec_from_loader

        for finder in sys.meta_path:
            is_old = hasattr(finder, "find_module") and not hasattr(finder, "find_spec")
            if is_old and (loader := finder.find_module(name, path)):  # type: ignore[attr-defined,unused-ignore]
                self.changes.note_use()
                return spec_from_loader(name, loader)
        return None


def apply(changes: Changes, _: Any) -> None:
    changes.supply(machinery.FileFinder, "find_module", find_module)
    changes.after_import(
        "zipimport", lambda zipimport: changes.supply(zipimport.zipimporter, "find_module", find_module)
    )
    for finder in machinery.BuiltinImporter, machinery.FrozenImporter, machinery.PathFinder:
        changes.supply(finder, "find_module", classmethod(find_module))
    old_finders = OldFinders(changes)
    sys.meta_path.append(old_finders)
    changes.on_undo(lambda: old_finders in sys.meta_path and sys.meta_path.remove(old_finders))  # type: ignore[func-returns-value]


def reproduce() -> None:
    import json
    import pkgutil

    finder: Any = next(it.module_finder for it in pkgutil.iter_modules(json.__path__) if it.name == "decoder")
    assert finder.find_module("decoder").get_filename("decoder") == json.decoder.__file__


PATCH = Patch(
    "python.find_module",
    fault="Python 3.12 removed the finders' `find_module`, and passes over import hooks that have nothing else.",
    fix="Gives the standard finders the method back, and asks such hooks after every other finder.",
    remedy="Use `find_spec`, or `importlib.import_module`.",
    link="https://docs.python.org/3/whatsnew/3.12.html#importlib",
    symptoms=[
        r"'(FileFinder|zipimporter|PathFinder)'( object)? has no attribute 'find_module'",
        r"No module named '\S*six\.moves'",
    ],
    releases=">=3.12",
    opt_in=True,
    apply=apply,
    reproducer=reproduce,
)
