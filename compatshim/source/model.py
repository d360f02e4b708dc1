"""What the stages of a scan hand to each other."""

from __future__ import annotations

import ast
from typing import Any, NamedTuple

from ..isolation.worker import summary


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
    question: Question
    guards: tuple[Guard, ...]
    #: What the name in the source stands for. If that is broken, its import has been reported.
    alias: Name | None = None
    #: It runs only on some branch of some function.
    is_on_demand: bool = False


class Verdict(NamedTuple):
    reason: str
    #: The names of the error's class and its bases.
    raises: tuple[str, ...] = ()
    patch: str | None = None
    #: False if a missing package kept the question from being answered.
    checked: bool = True
    #: The package that is not installed, if that is the reason.
    missing: str = ""
    #: Set if this whole module fails to import, whatever is asked of it.
    module: str = ""
    #: The patch's row that covers it, if it is one.
    row: str = ""

    @staticmethod
    def on(error: Exception) -> Verdict:
        first_sentence = summary(error).partition(": ")[2].partition(". ")[0].rstrip(".")
        return Verdict(first_sentence or summary(error), tuple(kind.__name__ for kind in type(error).__mro__))
