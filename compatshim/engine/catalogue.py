"""Finds declarations: our own in <folder>/<package>/<what>.py, and plugins' through their entry points."""

from __future__ import annotations

import os
import sys

from . import reporting, state
from .declaration import Patch
from .rows import Row, Table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

_OUR_FOLDER = os.path.dirname(os.path.dirname(__file__))
#: A package's behaviours sit in this folder of its own, and are loaded only under an era or for a listing.
ERA_FOLDER = "era"


def own_patches(package: str | None = None, *, eras: bool = True) -> Iterator[Patch]:
    for name in state.packages if package is None else [package]:
        yield from _patches_in(_modules_in(name) + (_modules_in(name, ERA_FOLDER) if eras else []))


def era_patches(package: str | None = None) -> Iterator[Patch]:
    for name in state.packages if package is None else [package]:
        yield from _patches_in(_modules_in(name, ERA_FOLDER))


def _patches_in(modules: list[str]) -> Iterator[Patch]:
    for module in modules:
        try:
            patches = _declared_by(own_module(module))
        except Exception as error:
            reporting.failure(f"{module} could not be loaded", error)
        else:
            yield from patches


def own_module(name: str) -> Any:
    """Imports one of our modules by its name below the folder of packages, such as a patch's id."""
    full_name = f"compatshim.{state.packages[name.partition('.')[0]].folder}.{name}"
    __import__(full_name)
    return sys.modules[full_name]


def own_ids() -> list[str]:
    """Read off the file names, so no patch file is loaded. Eras' behaviours are not among them."""
    return [module for package in state.packages for module in _modules_in(package)]


def plugin_patches(metadata_folder: str, group: str) -> Iterator[Patch]:
    from importlib.metadata import Distribution

    try:
        entry_points = [entry for entry in Distribution.at(metadata_folder).entry_points if entry.group == group]
    except Exception as error:
        reporting.failure(f"the entry points in {metadata_folder} could not be read", error)
        return
    for entry_point in entry_points:
        try:
            patches = _declared_by(entry_point.load())
        except (Exception, SystemExit) as error:
            reporting.failure(f"plugin {entry_point.name} ({entry_point.value}) could not be loaded", error)
        else:
            yield from patches


def rows_of(patch: Patch) -> Iterator[Row]:
    for path in patch.rows:
        yield from Table(path)


def removed_table(package: str) -> Table | None:
    """What the package has removed and no patch gives back. The successor of each row is its remedy."""
    path = os.path.join(_folder_of(package), "removed.rows")
    return Table(path) if os.path.exists(path) else None


def removed_rows(package: str) -> Iterator[Row]:
    yield from removed_table(package) or ()


def _declared_by(source: Any) -> list[Patch]:
    """A Patch, a list of them, or a module with either as PATCH or PATCHES."""
    declared = getattr(source, "PATCH", None) or getattr(source, "PATCHES", source)
    patches = list(declared) if isinstance(declared, (list, tuple)) else [declared]
    if not all(isinstance(patch, Patch) for patch in patches):
        raise TypeError(f"expected a compatshim.Patch or a list of them, got {declared!r}")
    return patches


def _folder_of(package: str) -> str:
    declared = state.packages.get(package) or state.Package(package)
    return os.path.join(_OUR_FOLDER, declared.folder, package)


def _modules_in(package: str, *folders: str) -> list[str]:
    try:
        files = sorted(os.listdir(os.path.join(_folder_of(package), *folders)))
    except FileNotFoundError:
        return []
    return [".".join([package, *folders, file[:-3]]) for file in files if file.endswith(".py") and file[0] not in "_."]
