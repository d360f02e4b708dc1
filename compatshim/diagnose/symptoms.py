"""Finds the known faults that an error message or a traceback shows."""

from __future__ import annotations

import re
from typing import Union

from ..engine import reporting
from ..engine.declaration import Patch
from . import declared, logs, remedies, row_symptoms
from .left_alone import FAULTS, LeftAlone

Fault = Union[Patch, LeftAlone]


def faults_in(log: str) -> list[Fault]:
    return judge(log)[0]


def judge(log: str) -> tuple[list[Fault], list[row_symptoms.Match]]:
    """What the final error shows, or else the error that caused it; and the rows among that."""
    known: list[Fault] = [*declared.patches(), *FAULTS]
    guesses: list[Fault] = []
    for error in logs.final_errors(log):
        matches = row_symptoms.in_text(error)
        faults = [*map(fault_of, matches), *(fault for fault in known if shows(fault, error))]
        if faults:
            return list(dict.fromkeys(faults)), matches
        guesses = guesses or [*remedies.last_resorts(error, row_symptoms.missing_names(error))]
    return guesses, []


def fault_of(match: row_symptoms.Match) -> Fault:
    return match.patch or remedies.for_removed(match.row)


def shows(fault: Fault, text: str) -> bool:
    try:
        return any(re.search(symptom, text) for symptom in fault.symptoms)
    except (re.error, TypeError) as error:
        reporting.warn(f"{fault.id} has a symptom that is no regular expression: {error}")
        return False
