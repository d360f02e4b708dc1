"""Runs the long steps of a setup: with a limit, with signs of life, and with no process left behind."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable, Sequence

from ..engine import settings
from ..isolation.groups import kill_group
from ..project import SetupError

Say = Callable[[str], None]
_SECONDS_BETWEEN_SIGNS = 15


class Refused(SetupError):
    """A tool ran, and could not resolve or build what it was asked for. `log` is all that it said."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log


def run(
    command: Sequence[object],
    *,
    cwd: Path,
    say: Say,
    doing: str,
    seconds: float | None,
    variables: dict[str, str] | None = None,
    on_the_terminal: bool = False,
) -> subprocess.CompletedProcess[str]:
    """Raises Refused after `seconds`. `doing` goes into the messages, as in "building mmcv"."""
    process = subprocess.Popen(
        list(map(str, command)),
        cwd=cwd,
        env={**clean_environment(), **(variables or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=None if on_the_terminal else subprocess.PIPE,
        errors="replace",
        start_new_session=True,
    )
    start = time.monotonic()
    try:
        while True:
            try:
                output, errors = process.communicate(timeout=min(_SECONDS_BETWEEN_SIGNS, seconds or 60))
                return subprocess.CompletedProcess(process.args, process.returncode, output, errors or "")
            except subprocess.TimeoutExpired:
                taken = time.monotonic() - start
            if seconds is not None and taken >= seconds:
                raise Refused(f"{doing} did not end in {seconds:.0f} s")
            if not on_the_terminal:
                say(f"  still {doing} ({taken:.0f} s)")
    except BaseException:
        kill_group(process.pid)  # With any compiler that it started.
        process.wait()
        raise


def clean_environment() -> dict[str, str]:
    """Returns our variables without what would make another Python load this one's packages or settings."""
    ours = ("COMPATSHIM", "PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)}


def users_environment() -> dict[str, str]:
    """Returns the variables of the user's shell, without what importing compatshim has added to them."""
    variables = settings.environment_before_activation()
    variables.pop("PYTHONHOME", None)
    return variables


def python_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def site_packages_in(environment: Path) -> Path:
    return next(environment.glob("Lib/site-packages" if sys.platform == "win32" else "lib/*/site-packages"))


def variables_for(environment: Path) -> dict[str, str]:
    """Returns the variables of a shell in which the environment is activated."""
    search_path = os.pathsep.join([str(python_in(environment).parent), os.environ.get("PATH", os.defpath)])
    return {"PATH": search_path, "VIRTUAL_ENV": str(environment)}
