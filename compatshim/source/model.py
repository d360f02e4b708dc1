"""What reading a file finds."""

from __future__ import annotations

import ast
from typing import Any, NamedTuple


class Name(NamedTuple):
    """A module that is imported, and the attributes that are then read from it."""

    module: str
    attributes: tuple[str, ...] = ()

    def dotted(self) -> str:
        return ".".join((self.module, *self.attributes))

    def extended(self, *attributes: str) -> Name:
        return Name(self.module, self.attributes + attributes)


class Arguments(NamedTuple):
    positional: int
    #: Each with its value if that is True, False or None, and otherwise with `...`.
    keywords: tuple[tuple[str, Any], ...]
    #: The call also unpacks `*args` or `**kwargs`.
    open_ended: bool


class Question(NamedTuple):
    """Does this work on the installed releases?"""

    name: Name
    arguments: Arguments | None = None
    is_import: bool = False


class Check(NamedTuple):
    """A test of versions that can be evaluated. The names in `expression` are the keys of `names`."""

    expression: ast.expr
    names: tuple[tuple[str, Name], ...]
    #: The version that it is about, such as torch.__version__.
    about: str


class Guard(NamedTuple):
    kind: str
    #: The exceptions that it catches; None if it keeps the code from running at all.
    catches: frozenset[str] | None = None
    #: If the check can be evaluated, it guards only code that it keeps from running: when it is not `runs_if`.
    check: Check | None = None
    runs_if: bool = True

    def otherwise(self) -> Guard:
        return self._replace(runs_if=not self.runs_if)


class Gate(NamedTuple):
    """A version check in the code. Any can raise; one that is `fatal_if` ends the program."""

    line: int
    check: Check
    fatal_if: bool | None
    guards: tuple[Guard, ...]


class Use(NamedTuple):
    line: int
    column: int
    question: Question
    guards: tuple[Guard, ...]
    #: What the name in the source stands for. If that is broken, its import has been reported.
    alias: Name | None = None
    in_function: bool = False
    #: Only the running program knows whether its branch is taken.
    in_branch: bool = False

    @property
    def is_on_demand(self) -> bool:
        """Tells whether it runs only on some branch of some function."""
        return self.in_function and self.in_branch

    @property
    def runs_on_import(self) -> bool:
        return not (self.in_function or self.in_branch)
