"""Run a script, a module or any command with the shim on.

The program takes this process's place, so its arguments, streams, signals and
exit status are its own. Its child processes get the shim too.
"""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
from argparse import ArgumentParser, Namespace

from ...engine import settings
from .. import UsageError, options, terminal
from ..routes import has_start_up_line
from . import journal

EXAMPLES = """\
  compatshim run train.py --epochs 3
  compatshim run --era 2020 --device cpu train.py
  compatshim run --report -m pytest tests
  compatshim run -- torchrun --nproc_per_node 2 train.py
"""


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTIONS] (SCRIPT | -m MODULE | -- COMMAND) [ARGS...]"
    parser.add_argument("--report", action="store_true", help="at exit, list the patches used on stderr")
    options.add(parser)


def run(arguments: Namespace) -> int:
    options.put_in_force(options.given(arguments))
    command = command_line(arguments.program)
    os.environ.setdefault(journal.VARIABLE, "")  # Under another `run --report`, the uses go on counting there.
    if settings.SWITCHED_OFF:
        if arguments.report:
            terminal.complain("COMPATSHIM is off, so no patch will be used")
    else:
        settings.pass_to_children()
        if arguments.report:
            journal.begin()
        if not has_start_up_line():
            fallback = os.path.join(os.path.dirname(__file__), "fallback")
            os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [fallback, os.environ.get("PYTHONPATH")]))
    try:
        if sys.platform == "win32":  # There, exec would return to the shell at once.
            status = subprocess.call(command)
            if arguments.report:
                journal.print_report()
            return status
        for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.execvp(command[0], command)
    except OSError as error:
        if arguments.report and not settings.SWITCHED_OFF:
            journal.claim()
        terminal.complain(f"cannot run {command[0]}: {error.strerror}")
        return 127 if isinstance(error, FileNotFoundError) else 126  # As a shell would.


def command_line(program: list[str], name: str = "run") -> list[str]:
    if program in ([], ["--"], ["-m"]) or program[:2] == ["--", ""]:
        raise UsageError(f"{name} needs a script, -m and a module, or -- and a command; see `compatshim {name} --help`")
    first = program[0]
    if first == "--":
        return program[1:]
    if not first.startswith("-") and not os.path.exists(first):
        advice = f"; for the command, write `compatshim {name} -- {first}`" if shutil.which(first) else ""
        raise UsageError(f"there is no script {first}{advice}")
    return [sys.executable, *program]
