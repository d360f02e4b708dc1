"""The declarations that the commands read: ours and the plugins'."""

from __future__ import annotations

import functools
import sys
from importlib.util import find_spec
from typing import Sequence

from ..engine import activation, lifecycle, selection
from ..engine.declaration import Patch
from ..engine.state import INTERPRETER


@functools.lru_cache(maxsize=None)
def patches() -> list[Patch]:
    activation.read_plugins()
    return lifecycle.patches()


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
