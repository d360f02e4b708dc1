"""Finds the known faults that an error message or a traceback shows."""

from __future__ import annotations

import re
from typing import Union

from ..engine import reporting
from ..engine.declaration import Patch
from . import declared, row_symptoms
from .left_alone import FAULTS, LeftAlone

Fault = Union[Patch, LeftAlone]

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
#: A long log is searched in overlapping pieces: a symptom may span a traceback, but not a whole training run.
_PIECE = 20_000
_SIGNS_OF_TROUBLE = ("error", "exception", "traceback", "segmentation")


def faults_in(text: str) -> list[Fault]:
    text = _COLOUR.sub("", text).replace("\r\n", "\n")
    pieces = [text[start : start + 2 * _PIECE] for start in range(0, max(len(text) - _PIECE, 1), _PIECE)]
    if len(pieces) > 1:
        pieces = [piece for piece in pieces if any(word in piece.lower() for word in _SIGNS_OF_TROUBLE)]
    known: list[Fault] = [*declared.patches(), *FAULTS]
    by_row = [fault_of(match) for piece in pieces for match in row_symptoms.in_text(piece)]
    return list(dict.fromkeys(by_row + [fault for fault in known if any(shows(fault, piece) for piece in pieces)]))


def fault_of(match: row_symptoms.Match) -> Fault:
    row = match.row
    fault = f"`{row.name}` went in release {row.release}."
    return match.patch or LeftAlone(row.name, fault, "Nothing has exactly its meaning now.", row.successor, ())


def shows(fault: Fault, text: str) -> bool:
    try:
        return any(re.search(symptom, text) for symptom in fault.symptoms)
    except (re.error, TypeError) as error:
        reporting.warn(f"{fault.id} has a symptom that is no regular expression: {error}")
        return False
