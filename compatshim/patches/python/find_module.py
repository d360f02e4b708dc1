from __future__ import annotations

import sys

from compatshim import Changes, Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def find_module(finder: Any, fullname: str, *path: Any) -> Any:
    spec = finder.find_spec(fullname, *path)
    return None if spec is None else spec.loader


class OldLoader:
    """Adapts a loader that has only `load_module`, which Python 3.15 no longer calls."""

    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def create_module(self, spec: Any) -> Any:
        return self._loader.load_module(spec.name)

    def exec_module(self, module: Any) -> None:
        """Do nothing, since `load_module` has run the module."""


def ask_old_finders(changes: Changes, name: str) -> Any:
    """For an import that has found nothing: those on sys.meta_path that have only `find_module`."""
    for finder in sys.meta_path:
        if not hasattr(finder, "find_spec") and hasattr(finder, "find_module"):
            from importlib.util import spec_from_loader

            from compatshim.kit import caller

            if caller.is_only_asking_for_a_module():
                return None
            path = getattr(sys.modules.get(name.rpartition(".")[0]), "__path__", None)
            if loader := finder.find_module(name, path):
                changes.note_use()
                return spec_from_loader(name, loader if hasattr(loader, "exec_module") else OldLoader(loader))
    return None


def apply(changes: Changes, _: Any) -> None:
    # importlib.machinery has these too, but may not be imported yet.
    core, external = sys.modules["_frozen_importlib"], sys.modules["_frozen_importlib_external"]
    changes.supply(external.FileFinder, "find_module", find_module)
    changes.after_import(
        "zipimport", lambda zipimport: changes.supply(zipimport.zipimporter, "find_module", find_module)
    )
    for finder in core.BuiltinImporter, core.FrozenImporter, external.PathFinder:
        changes.supply(finder, "find_module", classmethod(find_module))
    changes._add_modules(lambda name: ask_old_finders(changes, name))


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
    apply=apply,
    reproducer=reproduce,
)
