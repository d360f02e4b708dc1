"""Looks up what is known about a distribution. A name that is not here is never guessed."""

from __future__ import annotations

import functools
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path

from compatshim.engine.declaration import Unmended
from compatshim.patches import _other_facts
from compatshim.patches.facts import Facts

#: Their releases go with torch's.
TORCH_FAMILY = ("torch", "torchvision", "torchaudio")
_FOLDER = Path(__file__).parent


@functools.lru_cache(maxsize=None)
def all_facts() -> list[Facts]:
    files = sorted(_FOLDER.glob("*/_facts.py"))
    return [import_module(f"{__package__}.{file.parent.name}._facts").FACTS for file in files] + _other_facts.FACTS


@functools.lru_cache(maxsize=None)
def facts_of(name: str) -> Facts:
    """Returns the facts under any of the distribution's names, which are empty where nothing is known."""
    for facts in all_facts():
        if name in (facts.name, *facts.nicknames) or any(fnmatchcase(name, it) for it in facts.other_names):
            return facts
    return Facts(name)


def unmended() -> list[Unmended]:
    return [fault for facts in all_facts() for fault in facts.unmended]


@functools.lru_cache(maxsize=None)
def distributions() -> dict[str, str]:
    """Returns the distribution of each known module."""
    found = {}
    for line in (_FOLDER / "modules.txt").read_text(encoding="ascii").splitlines()[1:]:
        name, *modules = line.split()
        found.update(dict.fromkeys(modules, name))
    for facts in all_facts():
        found.update(dict.fromkeys(facts.modules, facts.name))
        if facts.supplied or facts.is_built:
            found.setdefault(facts.name.replace("-", "_"), facts.name)
    return found


def distribution_of(module: str) -> str | None:
    while module and module not in distributions():
        module = module.rpartition(".")[0]
    return distributions().get(module)


def usual_name(name: str) -> str:
    """Returns the distribution that this one is a variant of, or else the name itself."""
    return next((facts.name for facts in all_facts() if name in facts.variants), name)


def is_known(name: str) -> bool:
    """Tells whether the name means a package that projects import, and the same one on the index as in conda."""
    return usual_name(name) in distributions().values()
