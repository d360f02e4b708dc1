"""One whole scan: what was read, what was found, and the command that follows from it."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple, Sequence

from ..engine import settings
from ..project import SetupError, dating
from ..project.code import Codebase
from ..project.configs import files_named_in_configs
from ..project.entry_point import main_script
from ..project.project import Project
from ..source import hazards, sources
from . import run_line, verdicts
from .findings import Finding, Judge


class Forecast(NamedTuple):
    code: Codebase
    findings: list[Finding]
    #: The number of uses by the reason why they could not be judged.
    unchecked: dict[str, int]
    versions: dict[str, str]
    #: The project's own era, if none is in force.
    dated: dating.Dated | None
    script: str
    #: The real paths of the files that the script imports or that a configuration names, and the number of the others.
    reached: set[str]
    unreached: int
    command: str


def forecast(paths: Sequence[str], flags: dict[str, str]) -> Forecast:
    """`flags` are those of this scan, with their values."""
    folder = paths[0] if os.path.isdir(paths[0]) else os.curdir
    script = main_script(paths, relative_to=folder)
    is_inside = not os.path.relpath(paths[0], folder).startswith(os.pardir)
    scripts = [file for file in sources.files_in([folder], []) if file.endswith(".py")] if is_inside else []
    configured = files_named_in_configs(folder, scripts)
    code = Codebase([*paths, *sorted(file for file in scripts if os.path.realpath(file) in configured)], settings.ERA)

    names_cuda = any(it.kind == hazards.CUDA for _, it in code.hazards)
    answers = verdicts.ask(code.questions(), code.checks(), names_cuda)
    dated = None if settings.ERA else _own_era(folder, script, code if len(paths) == 1 and paths[0] == folder else None)
    judge = Judge(code, answers, dated.era if dated else "")
    findings = judge.findings()
    reached = {it for start in (os.path.join(folder, script), *configured) for it in code.reached_from(start)}
    return Forecast(
        code,
        findings,
        judge.unchecked,
        {name: version for name, version in answers.versions.items() if version},
        dated,
        script,
        reached,
        len(set(map(os.path.realpath, scripts)) - reached),
        run_line.command(folder, script, flags, code, findings),
    )


def _own_era(folder: str, script: str, code: Codebase | None) -> dating.Dated | None:
    try:
        return dating.find_era(Project(Path(folder).resolve(), script, code))
    except SetupError:  # Such as a conda file that cannot be read, which does not stop the project.
        return None
