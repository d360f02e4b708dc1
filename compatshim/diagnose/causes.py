"""Reads a failure for `setup` and `try`: which remedies might help, and whose fault it is if none does."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from ..engine.actions import Action, Move
from ..engine.declaration import Change
from ..patches import known
from . import logs, remedies, row_symptoms, symptoms

_FRAME = re.compile(r'File "(.+)", line (\d+)(?:, in (\S+))?')
_INSTALLED = re.compile(r"(?:site|dist)-packages[/\\](\w+)")
#: These never move to get past an error.
_FIXED = (*known.TORCH_FAMILY, "compatshim", "triton", "wrapt")
#: Errors of these types inside a library point at its release, where others point at what it was given.
_OF_A_RELEASE = ("AttributeError", "ImportError", "ModuleNotFoundError", "SyntaxError", "TypeError")
_OF_DATA = re.compile(
    r"(FileNotFound|NotADirectory|IsADirectory|URL|HTTP|Connection|(?<!Module)NotFound|Lookup|Unpickling)Error|BadZipFile"
    r"|No such file|does not exist|not found|[Cc]ouldn't (find|connect)|[Cc]an't load|num_samples"
    r"|Found (0|no valid) file"
)
_OF_THE_MACHINE = re.compile(
    r"MemoryError|out of memory|allocate memory|No space left|SIGKILL|PermissionError|cannot open shared object file"
    r"|CUDA|NVIDIA|\bGPUs?\b"
)


class TracebackLine(NamedTuple):
    file: str
    line: int
    function: str

    @property
    def library(self) -> str:
        """Returns the top-level module of an installed file, and nothing for any other."""
        found = _INSTALLED.search(self.file)
        return found[1] if found else ""


class Failure:
    """The final error of a log."""

    def __init__(self, log: str) -> None:
        self.log = log
        #: The final error with its traceback, and then those that led to it.
        self.chain = logs.final_errors(log)
        lines = self.chain[0].strip().splitlines() or [""]
        at = next((index for index, line in enumerate(lines) if logs.is_an_error(line)), len(lines) - 1)
        #: The error's first line, and its first few.
        self.error, self.message = lines[at].strip()[:400], "\n".join(lines[at : at + 12])
        self.frames = _frames_in(self.chain[0])
        if self.error.endswith(":"):  # The message starts on the next line.
            self.error = " ".join(self.message.split())[:400]
        self.missing_name = "".join(row_symptoms.missing_names(self.error)[:1])
        self.missing_module = self.missing_name if "No module named" in self.error else ""
        inner = [f"{Path(frame.file).name} {frame.function}" for frame in self.frames[-1:]]
        #: The same for two runs that fail alike.
        self.signature = " ".join([re.sub(r"\S*[/\\]\S*|\d+", "", self.error), *inner])
        self.is_in_an_import_of_a_library = any(it.library and it.function == "<module>" for it in self.frames)
        self.is_in_a_build = any(frame.file.endswith("cpp_extension.py") for frame in self.frames)

    def place_in(self, project: Path) -> TracebackLine | None:
        frames = [frame for text in self.chain[::-1] for frame in _frames_in(text)]
        own = [frame for frame in frames if not frame.library and project in Path(frame.file).parents]
        return own[-1] if own else None


def _frames_in(text: str) -> list[TracebackLine]:
    return [TracebackLine(file, int(line), function) for file, line, function in _FRAME.findall(text)]


def actions_for(failure: Failure, distributions: dict[str, str]) -> list[Action]:
    """Returns the likeliest remedy first. `distributions` has the one of each installed top-level module."""
    changes, rows = symptoms.judge(failure.log)
    guesses = {match.row.name for match in rows}  # The last recorded release with a name may be years too early.
    known_actions = [remedies.action_of(it) for it in changes if it.id not in guesses]
    later_actions = [remedies.action_of(it) for it in changes if it.id in guesses]
    moves = []
    for text in failure.chain[::-1] if "direct cause" in failure.log else failure.chain[:1]:
        moves += _moves_for(Failure(text), distributions)
    return list(dict.fromkeys(filter(None, [*known_actions, *moves, *later_actions])))


def _moves_for(failure: Failure, distributions: dict[str, str]) -> list[Move]:
    """Blames the innermost library, never one that merely imports it, and the one that lacks a name."""
    if not (failure.is_in_an_import_of_a_library or failure.error.startswith(_OF_A_RELEASE)):
        return []
    callers = [frame for frame in failure.frames if distributions.get(frame.library) not in _FIXED]
    callers = [frame for frame in callers if frame.library or not re.search(r"^<|[/\\]python3[^/\\]*[/\\]", frame.file)]
    provider = distributions.get(failure.missing_name.partition(".")[0]) if "." in failure.missing_name else None
    while callers and callers[-1].function == "__getattr__":  # It only reports what its caller has asked for.
        provider = distributions.get(callers.pop().library, provider)
    user = distributions.get(callers[-1].library) if callers else None
    moves = [Move(user)] if user else []
    if provider and provider not in _FIXED:
        moves += [Move(provider, later=False), Move(provider)]
    return moves


def whose_fault(failure: Failure) -> tuple[str, list[Change]]:
    """Returns "era", "data", "machine", "uncovered" or "program", and the known changes that the error shows."""
    changes = symptoms.faults_in(failure.log)
    if "EraInDoubt" in failure.error:
        return "era", []
    if _OF_THE_MACHINE.search(failure.error):
        return "machine", changes
    lacks_a_library = "." not in failure.missing_name or known.distribution_of(failure.missing_name)
    is_about_a_release = (
        (failure.missing_name and lacks_a_library) or failure.is_in_an_import_of_a_library or failure.is_in_a_build
    )
    if changes or is_about_a_release or "SIGSEGV" in failure.error:
        return "uncovered", changes
    return "data" if any(_OF_DATA.search(Failure(text).error) for text in failure.chain) else "program", []
