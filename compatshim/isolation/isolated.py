"""Calls a function in a fresh interpreter, which may crash or hang without taking the command along."""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Callable, NamedTuple

from ..engine import settings
from . import worker
from .groups import kill_group

#: For jobs that import the targets, which is slow from a cold disk or a network share.
IMPORT_SECONDS = 300
_START = "import sys; sys.path[:] = sys.argv[2:]; from compatshim.isolation.worker import serve; serve(sys.argv[1])"
# Under these a failed patch would end the job, a reproducer would lose its asserts, or the job would not end.
_WITHHELD = ("COMPATSHIM_STRICT", "COMPATSHIM_RUN", "PYTHONOPTIMIZE", "PYTHONINSPECT", "PYTHONWARNINGS")

_running: set[int] = set()


class Reply(NamedTuple):
    answer: Any = None
    #: How the process ended, if it did not end well.
    failure: str = ""
    #: The module that it was importing then.
    importing: str = ""


def call(job: Callable[..., Any], *arguments: Any, seconds: float, variables: dict[str, str]) -> Reply:
    environment = {name: value for name, value in os.environ.items() if name not in _WITHHELD}
    search_path = [*map(os.path.abspath, sys.path), str(Path(__file__).parents[2])]
    with tempfile.TemporaryDirectory(prefix="compatshim-") as name:
        folder = Path(name)
        (folder / worker.REQUEST).write_bytes(pickle.dumps((job, arguments)))
        (folder / "work").mkdir()
        with open(folder / "output", "wb") as output:
            process = subprocess.Popen(
                [sys.executable, "-c", _START, name, *search_path],
                env={**environment, **variables},
                cwd=folder / "work",
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        failure = _wait(process, seconds)
        if not failure and (folder / worker.ANSWER).exists():
            return Reply(pickle.loads((folder / worker.ANSWER).read_bytes()))
        failure = failure or "exited before it had finished"
        if process.returncode > 0 and (lines := (folder / "output").read_text(errors="replace").strip().splitlines()):
            failure += f": {lines[-1][:300]}"
        importing = folder / worker.IMPORTING
        return Reply(None, failure, importing.read_text() if importing.exists() else "")


def call_past_fatal_imports(job: Callable[..., Any], *arguments: Any, **variables: str) -> Any:
    """`job(importer, *arguments)`. If an import kills it, it starts again and that import raises instead."""
    fatal: dict[str, str] = {}
    while True:
        outcome = call(job, worker.Importer(fatal), *arguments, seconds=IMPORT_SECONDS, variables=variables)
        if not outcome.failure:
            return outcome.answer
        if not outcome.importing:
            raise ChildProcessError(f"a fresh {sys.executable} {outcome.failure}")
        fatal[outcome.importing] = outcome.failure


def enabling(glob: str) -> dict[str, str]:
    return {"COMPATSHIM_ENABLE": f"{settings.INHERITED.get('COMPATSHIM_ENABLE', '')},{glob}"}


def kill_all() -> None:
    """For calls in other threads, which do not get the KeyboardInterrupt."""
    for group in list(_running):
        kill_group(group)


def _wait(process: subprocess.Popen[bytes], seconds: float) -> str:
    _running.add(process.pid)
    try:
        status = process.wait(seconds)
    except subprocess.TimeoutExpired:
        return f"timed out after {seconds:g} s"
    finally:
        kill_group(process.pid)  # Its own children too.
        _running.discard(process.pid)
        process.wait()
    if status < 0:
        return f"died of signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}" if status else ""
