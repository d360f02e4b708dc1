"""Lists the modules that a project imports from outside itself."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Iterator, NamedTuple

from ..source import guards
from ..source.model import Use
from .code import Codebase
from .own_modules import is_standard

#: For a file that this Python cannot parse, such as one in Python 2.
_IMPORT_LINE = re.compile(r"^(?:import +([\w.]+)|from +(\w[\w.]*) +import\b)", re.MULTILINE)
#: What these import is not needed to run the project.
_NOT_THE_PROGRAM = re.compile(r"(^|/)(docs?/|tests/|setup\.py$)")
_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}


class Import(NamedTuple):
    #: For `from a import b` it is a.b, though b may be no module.
    module: str
    place: str
    #: The project carries on if the import fails, or tests for the package first.
    guarded: bool
    #: Starting the main script runs it.
    at_start: bool

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]


def imports_in(folder: Path, code: Codebase, reached: set[str]) -> list[Import]:
    """`reached` holds the real paths of the files that the main script imports."""
    found: dict[tuple[str, bool, bool], Import] = {}
    for file, line, module, guarded, runs_on_import in _every_import(code):
        label = Path(os.path.relpath(file, folder)).as_posix()
        # Beside scripts, notebooks are mostly demos with needs of their own.
        if _NOT_THE_PROGRAM.search(label) or (code.texts and file not in code.texts):
            continue
        it = Import(module, f"{label}:{line}", guarded, at_start=runs_on_import and os.path.realpath(file) in reached)
        if not is_standard(it.package):
            found.setdefault((module, guarded, it.at_start), it)
    return list(found.values())


def _every_import(code: Codebase) -> Iterator[tuple[str, int, str, bool, bool]]:
    for place, use in code.uses:
        if use.question.is_import:
            yield place.file, place.line, use.question.name.dotted(), _is_optional(use), use.runs_on_import
    for skipped in code.skipped:
        text = code.texts.get(skipped.file, b"").decode(errors="replace")
        for found in _IMPORT_LINE.finditer(text):
            if not code.own.provides(found[1] or found[2], skipped.file):
                yield skipped.file, text.count("\n", 0, found.start()) + 1, found[1] or found[2], False, True


def _is_optional(use: Use) -> bool:
    tests = guards.FEATURE_CHECK.kind, guards.PLATFORM_CHECK.kind
    return any(guard.kind in tests or (guard.catches or set()) & _IMPORT_ERRORS for guard in use.guards)
