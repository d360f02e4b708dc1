"""Imports a project's dependencies in the new environment."""

from __future__ import annotations

import json
import sys
import traceback
from pathlib import Path
from typing import NamedTuple

from ..isolation import isolated
from ..isolation.lookup import look_up
from ..isolation.worker import Importer, summary
from ..project import SetupError
from ..source.model import Name
from . import commands


class FailedImport(NamedTuple):
    module: str
    error: str
    #: The module itself is not there, which the plan has said already.
    is_absent: bool
    traceback: str


def failed_imports(python: Path, modules: list[str], scratch: Path, say: commands.Say) -> list[FailedImport]:
    answer = scratch / "failures.json"
    command = [python, "-I", "-c", f"from {__name__} import main; main()", answer, *modules]
    # It leaves the bytecode behind, which spares the program's first run.
    done = commands.run(
        command, cwd=scratch, say=say, doing="importing", seconds=None, variables={"PYTHONDONTWRITEBYTECODE": ""}
    )
    if done.returncode:
        raise SetupError(f"the new environment's Python does not work: {done.stderr.strip()[-600:]}")
    return [FailedImport(*fields) for fields in json.loads(answer.read_text())]


def main() -> None:
    Path(sys.argv[1]).write_text(json.dumps(isolated.call_past_fatal_imports(import_each, sys.argv[2:])))


def import_each(importer: Importer, modules: list[str]) -> list[FailedImport]:
    failures: list[FailedImport] = []
    for module in modules:
        if any(module.startswith(f"{it.module}.") for it in failures):
            continue
        parent, _, last = module.rpartition(".")
        try:
            look_up(importer, Name(parent, (last,)) if parent else Name(module))
        except Exception as error:
            is_absent = isinstance(error, ModuleNotFoundError) and not parent and error.name == module
            message = summary(error).replace(sys.prefix, "ENV")  # The draft's path is about to change.
            failures.append(FailedImport(module, message, is_absent, traceback.format_exc()))
    return failures
