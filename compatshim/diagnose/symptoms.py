"""Finds the known changes that an error message or a traceback shows."""

from __future__ import annotations

import re

from ..engine import reporting
from ..engine.actions import SetUp
from ..engine.declaration import Change, Unmended
from ..patches import known
from . import declared, logs, remedies, row_symptoms

_DOES_NOT_INSTALL = Unmended(
    "does_not_install",
    fault="The project's pins do not install on this Python.",
    why="Old releases have no wheels for it, and their sources no longer build.",
    remedy="Let `setup` choose releases that do:",
    action=SetUp(),
    symptoms=(
        r"No matching distribution found for|Could not find a version that satisfies|ResolutionImpossible",
        r"Failed (building wheel for|to build )|metadata-generation-failed|subprocess-exited-with-error",
        r"(PackagesNotFound|Unsatisfiable)Error|ResolvePackageNotFound|No solution found when resolving",
        r"is not a supported wheel on this platform|requires a different Python|has invalid metadata",
        r"The 'sklearn' PyPI package is deprecated|The package named for PyTorch is",
        r"Could not install packages due to an \w+Error: \[Errno 2\]",
    ),
)


def unmended() -> list[Unmended]:
    return [*known.unmended(), _DOES_NOT_INSTALL]


def faults_in(log: str) -> list[Change]:
    return judge(log)[0]


def judge(log: str) -> tuple[list[Change], list[row_symptoms.Match]]:
    """Returns what the final error shows, or else the error that caused it; and the rows among that."""
    changes: list[Change] = [*declared.patches(), *unmended()]
    guesses: list[Change] = []
    for error in logs.final_errors(log):
        matches = row_symptoms.in_text(error)
        found = [*map(fault_of, matches), *(change for change in changes if shows(change, error))]
        if found:
            return list(dict.fromkeys(found)), matches
        guesses = guesses or [*remedies.last_resorts(error, row_symptoms.missing_names(error))]
    # pip's verdict stands well below the traceback of the build that failed.
    if shows(_DOES_NOT_INSTALL, "\n".join(log.splitlines()[-20:])):
        return [_DOES_NOT_INSTALL], []
    return guesses, []


def fault_of(match: row_symptoms.Match) -> Change:
    return match.patch or remedies.for_removed(match.row)


def shows(change: Change, text: str) -> bool:
    try:
        return any(re.search(symptom, text) for symptom in change.symptoms)
    except (re.error, TypeError) as error:
        reporting.warn(f"{change.id} has a symptom that is no regular expression: {error}")
        return False
