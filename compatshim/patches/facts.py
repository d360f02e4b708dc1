"""The declaration of what resolving cannot know about a distribution.

A package with patches declares it in `<package>/_facts.py`; the others are in `_other_facts.py`.
"""

from __future__ import annotations

from typing import NamedTuple

from compatshim.engine.declaration import Unmended


class Replacement(NamedTuple):
    """Releases that do not work on today's stack, and the nearest one that does."""

    releases: str
    to: str
    reason: str
    #: The first Python on which they fail.
    from_python: str = "3.8"


class Facts(NamedTuple):
    #: As on the index: lower case, with hyphens.
    name: str
    #: What requirements and conda files also call it. `*` stands for anything.
    other_names: tuple[str, ...] = ()
    #: The same, where the version numbers under that name are not this distribution's.
    nicknames: tuple[str, ...] = ()
    #: Other distributions that give the same module.
    variants: tuple[str, ...] = ()
    #: Modules that need it, beside those that its wheel holds.
    modules: tuple[str, ...] = ()
    #: Its old releases install on any Python.
    is_pure: bool = False
    #: In a PyTorch project it is mostly imported by a side script, which is no reason to install it.
    is_large: bool = False
    #: Where a project tests for it, finding it makes the project log to a service.
    is_a_service: bool = False
    #: Its compiled part does not use Python's interface, so a wheel for an old Python runs on any.
    runs_on_any_python: bool = False
    #: Why compatshim stands in for it, and for which releases if not for all.
    supplied: str = ""
    supplied_releases: str = ""
    #: What its old releases brought along, or could do without, and today's do not ask for.
    needs: str = ""
    #: What the stand-in needs in turn.
    stand_in_needs: str = ""
    #: Why it is never installed.
    dropped: str = ""
    #: Why it is not kept at the project's time, though it is pure Python.
    moved: str = ""
    #: Its setup.py imports torch, though it compiles nothing by default.
    unpacks_with_torch: bool = False
    #: It is compiled against the installed torch, from the index or from this repository.
    is_built: bool = False
    repository: str = ""
    #: The name under which the same release comes with its compiled operators.
    name_with_operators: str = ""
    replacement: Replacement | None = None
    #: Some releases, and a requirement that their commonest use has and their metadata lacks.
    undeclared: tuple[str, str] | None = None
    #: A release that is taken where it fits, for an era before the day. The next one broke packages of that time.
    held_back: tuple[str, str] | None = None
    #: Regular expressions for code that shows which releases it was written for, with those releases.
    #: `{}` stands for the expression's group.
    signs: tuple[tuple[str, str], ...] = ()
    unmended: tuple[Unmended, ...] = ()
