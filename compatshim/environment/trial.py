"""Imports a project's dependencies in the new environment."""

from __future__ import annotations

import json
import subprocess
import sys
import traceback
from pathlib import Path
from typing import NamedTuple

from ..isolation import isolated
from ..isolation.lookup import look_up
from ..isolation.worker import Importer, summary
from ..project import SetupError
from ..source.model import Name
from .uv import clean_environment


class Failure(NamedTuple):
    module: str
    error: str
    #: The top-level module that was not found, if that is the error.
    missing: str = ""
    #: The installed packages that the traceback runs through, the innermost first.
    through: tuple[str, ...] = ()


def failed_imports(python: Path, modules: list[str], scratch: Path) -> list[Failure]:
    answer = scratch / "failures.json"
    command = [str(python), "-I", "-c", f"from {__name__} import main; main()", str(answer), *modules]
    done = subprocess.run(command, cwd=scratch, env=clean_environment(), capture_output=True, errors="replace")
    if done.returncode:
        raise SetupError(f"the new environment's Python does not work: {done.stderr.strip()[-600:]}")
    return [Failure(*fields) for fields in json.loads(answer.read_text())]


def main() -> None:
    Path(sys.argv[1]).write_text(json.dumps(isolated.call_past_fatal_imports(import_each, sys.argv[2:])))


def import_each(importer: Importer, modules: list[str]) -> list[Failure]:
    failures: list[Failure] = []
    for module in modules:
        if any(module.startswith(f"{it.module}.") for it in failures):
            continue
        parent, _, last = module.rpartition(".")
        try:
            look_up(importer, Name(parent, (last,)) if parent else Name(module))
        except Exception as error:
            missing = error.name or "" if isinstance(error, ModuleNotFoundError) else ""
            files = [
                frame.filename.partition("site-packages/")[2] for frame in traceback.extract_tb(error.__traceback__)
            ]
            through = [file.partition("/")[0].partition(".")[0] for file in reversed(files) if file]
            message = summary(error).replace(sys.prefix, "ENV")  # The draft's path is about to change.
            failures.append(Failure(module, message, missing * ("." not in missing), tuple(through)))
    return failures
