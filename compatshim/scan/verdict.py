"""What the installed releases make of one use."""

from __future__ import annotations

from typing import NamedTuple

from ..isolation.worker import summary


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
