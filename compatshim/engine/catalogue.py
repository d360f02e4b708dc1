"""Finds declarations: our own in patches/<package>/<what>.py, and plugins' through their entry points."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from typing import Any, Iterator

from . import reporting
from .activation import PATCHES_FOLDER, patched_packages
from .declaration import Patch

PLUGIN_GROUP = "compatshim.patches"


def own_ids(package: str | None = None) -> list[str]:
    """Read off the file names, so no patch file is loaded."""
    return [
        f"{folder}.{file[:-3]}"
        for folder in patched_packages()
        if package in (None, folder)
        for file in sorted(os.listdir(os.path.join(PATCHES_FOLDER, folder)))
        if file.endswith(".py") and file[:-3].isidentifier() and file[0] != "_"
    ]


def own_patches(package: str | None = None) -> Iterator[Patch]:
    for id in own_ids(package):
        try:
            yield import_module(f"compatshim.patches.{id}").PATCH
        except Exception as error:
            reporting.failure(f"{id} could not be loaded", error)


def plugin_patches() -> Iterator[Patch]:
    """An entry point names a Patch, a list of them, or a module with a PATCH."""
    for entry_point in _entry_points():
        try:
            loaded = entry_point.load()
            loaded = getattr(loaded, "PATCH", loaded)
            patches = loaded if isinstance(loaded, (list, tuple)) else [loaded]
            if not all(isinstance(patch, Patch) for patch in patches):
                raise TypeError(f"expected a compatshim.Patch or a list of them, got {loaded!r}")
        except (Exception, SystemExit) as error:
            reporting.failure(f"plugin {entry_point.name} ({entry_point.value}) could not be loaded", error)
        else:
            yield from patches


def _entry_points() -> Iterator[Any]:
    for folder in _metadata_naming_the_group():
        from importlib.metadata import Distribution

        try:
            yield from [entry for entry in Distribution.at(folder).entry_points if entry.group == PLUGIN_GROUP]
        except Exception as error:
            reporting.failure(f"the entry points in {folder} could not be read", error)


def _metadata_naming_the_group() -> Iterator[str]:
    """A plain search first: importlib.metadata alone would spend the whole budget of `import torch`."""
    seen = set()
    for root in sys.path:
        try:
            names = sorted(os.listdir(root or "."))
        except (OSError, TypeError):
            continue
        for name in names:
            project = name.partition("-")[0].lower()
            if not name.endswith((".dist-info", ".egg-info")) or project in seen:
                continue
            seen.add(project)
            try:
                with open(os.path.join(root, name, "entry_points.txt"), "rb") as file:
                    names_the_group = PLUGIN_GROUP.encode() in file.read()
            except OSError:
                continue
            if names_the_group:
                yield os.path.join(root, name)
