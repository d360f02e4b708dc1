"""The declarations that the commands read: ours and the plugins'."""

from __future__ import annotations

import functools
import sys
from fnmatch import fnmatchcase
from importlib.util import find_spec
from typing import Sequence

from ..engine import activation, lifecycle, selection
from ..engine.declaration import Patch
from ..engine.state import INTERPRETER
from . import UsageError


@functools.lru_cache(maxsize=None)
def patches() -> list[Patch]:
    activation.read_plugins()
    return lifecycle.patches()


def matching(globs: Sequence[str]) -> list[Patch]:
    """A package's name stands for all its patches. A glob that matches nothing is a usage error."""
    known = patches()
    chosen = set()
    for glob in filter(None, (part.strip() for part in ",".join(globs).split(","))):
        found = [patch.id for patch in known if fnmatchcase(patch.id, glob) or patch.id.startswith(f"{glob}.")]
        if not found:
            raise UsageError(f"no patch matches {glob!r}; the nearest is {nearest(glob, [it.id for it in known])}")
        chosen.update(found)
    return [patch for patch in known if patch.id in chosen or not chosen]


def nearest(text: str, ids: Sequence[str]) -> str:
    """Also for an id that was typed without its package."""
    names = {id.partition(".")[2] or id: id for id in ids if "." not in text}
    found = selection.nearest(text, [*ids, *names])
    return names.get(found, found)


def package_of(patch: Patch) -> str:
    return patch.target.partition(".")[0]


def is_installed(package: str) -> bool:
    return package == INTERPRETER or package in sys.modules or find_spec(package) is not None


def affected_releases(patch: Patch) -> str:
    name = "Python" if patch.target == INTERPRETER else package_of(patch)
    if not patch.releases:
        return f"{name}, wherever a probe finds the fault" if patch.probe else f"{name}, every release"
    return f"{name} {patch.releases}" + (", where a probe finds the fault" if patch.probe else "")
