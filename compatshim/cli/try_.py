"""Get a cloned project to its first training steps.

Builds the environment if there is none, the project's compiled code included,
and runs the program for a few steps. When it fails, finds the cause, mends the
environment and runs it again. What these runs write is thrown away, and no
file of the project is edited. Ends with the command that trains from now on.
"""

from __future__ import annotations

import contextlib
import linecache
import math
import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..engine.declaration import Patch
from . import options, terminal
from .run.command import command_line

if TYPE_CHECKING:
    from ..training.attempts import Result

EXAMPLES = """\
  compatshim try train.py --data data/ --batch-size 2
  compatshim try --steps 10 --era torch-1.4 -m paper.train
  compatshim try -- bash scripts/train.sh
"""
_FAULTS = {
    "data": "Data or weights are missing. The project's README should say where to get them.",
    "machine": "This machine lacks something that the program needs.",
    "program": "The fault seems to be the program's own, or lies in its arguments.",
    "uncovered": "This is a change that compatshim does not cover by itself.",
    "era": "The project does not tell which torch it was written for, and here that matters. Run `try` with --era.",
    "time": "It may only be slow. Allow it more time with --timeout.",
}


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTIONS] (SCRIPT | -m MODULE | -- COMMAND) [ARGS...]"
    parser.add_argument("--steps", type=options.count, default=3, metavar="N", help="backward passes (default: 3)")
    parser.add_argument(
        "--timeout", type=options.seconds, default=1800, metavar="SECONDS", help="for each run (default: 1800)"
    )
    parser.add_argument("--env", metavar="PATH", help="the environment (default: the project's .venv)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    options.add(parser)


def run(arguments: Namespace) -> int:
    from ..training.attempts import Attempts
    from . import setup_report

    def show_plan(setup: Any) -> None:
        with contextlib.redirect_stdout(sys.stderr if arguments.json else sys.stdout):
            setup_report.show_plan(setup)

    command_line(arguments.program, "try")
    place = Path(arguments.env).expanduser().resolve() if arguments.env else None
    attempts = Attempts(arguments.program, place, arguments.steps, arguments.timeout, terminal.say)
    result = attempts.train(options.given(arguments, is_for_this_python=False), show_plan)
    frame = result.failure and result.failure.place_in(attempts.folder)
    report = {
        "trained": result.failure is None,
        "losses": [loss if loss is not None and math.isfinite(loss) else None for loss in result.losses],
        "mends": [{"what": mend.what, "why": mend.why} for mend in result.mends],
        "command": result.command,
        "runs": result.runs,
        "environment": str(attempts.place),
        "build_errors": result.build_errors,
        "error": result.failure and result.failure.error,
        "place": frame and f"{Path(os.path.relpath(frame.file, attempts.folder)).as_posix()}:{frame.line}",
        "fault": result.fault or None,
    }
    if arguments.json:
        terminal.print_json(report)
    else:
        show(result, report["place"], linecache.getline(frame.file, frame.line).strip() if frame else "")
    return int(result.failure is not None)


def show(result: Result, place: Any, source_line: str) -> None:
    print()
    terminal.print_section("Changed in the environment", "yellow", [(it.what, it.why) for it in result.mends])
    terminal.print_section("Does not build", "red", list(result.build_errors.items()))
    losses = "  ".join(f"{loss:.6g}" for loss in result.losses if loss is not None)
    if result.failure is None:
        print(terminal.paint("It trains" if result.losses else "It ended well, without a training step", "green"))
        terminal.print_table([("losses", losses)] if losses else [])
        print(f"\nFrom now on, run:\n  {terminal.printable(result.command)}")
        return
    from ..diagnose import remedies

    rows = [(place, source_line)] if place else []
    rows += [("losses", losses)] if losses else []
    rows += [("error", result.failure.message), ("cause", _FAULTS[result.fault])]
    for change in result.changes:
        advice = (remedies.how_to_use(change) if isinstance(change, Patch) else None) or change.remedy
        rows.append((change.id, f"{change.fault} {advice}"))
    terminal.print_section(f"It does not train, after {terminal.count(result.runs, 'run')}", "red", rows)
