"""The declaration of a fault that no patch mends."""

from __future__ import annotations

from typing import NamedTuple


class LeftAlone(NamedTuple):
    id: str
    fault: str
    why: str
    remedy: str
    symptoms: tuple[str, ...]
    #: Modules whose absence `scan` puts down to this fault.
    modules: tuple[str, ...] = ()
    #: The remedy as a line to paste. {torch} stands for the installed release.
    command: str = ""
