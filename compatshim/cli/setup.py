"""Build an environment in which an old project runs unedited.

Pure-Python dependencies stay at the project's time, compiled ones move forward
to releases that install here, and the shim is switched on with the project's
era. Needs uv and the network. Nothing in the project is edited or run.
"""

from __future__ import annotations

import os
import re
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from . import UsageError, options, terminal

EXAMPLES = """\
  compatshim setup old-project/
  compatshim setup --dry-run             only print the plan for this folder
  compatshim setup --torch 2.3.1 --era 2020-03 --device cpu old-project/
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", metavar="FOLDER", help="the project (default: this folder)")
    parser.add_argument("--torch", metavar="VERSION", help="the release to run on (default: the newest)")
    parser.add_argument("--python", metavar="VERSION", help="a version or a path (default: one that torch supports)")
    parser.add_argument("--env", metavar="PATH", help="where to build it (default: FOLDER/.venv)")
    parser.add_argument("--dry-run", action="store_true", help="print the plan, and build nothing")
    parser.add_argument("--json", action="store_true", help="print JSON")
    options.add(parser, "era", "device", "trust")


def run(arguments: Namespace) -> int:
    # Imported here, so that the other commands do not wait for them.
    from ..environment import draft as environment
    from ..environment import interpreter
    from ..environment.build import Builder
    from ..environment.plan import Planner
    from ..environment.uv import Uv
    from ..project import dating
    from ..project.project import Project
    from . import setup_report

    if not os.path.isdir(arguments.folder):
        raise UsageError(f"there is no folder {arguments.folder}")
    if arguments.torch is not None and not re.fullmatch(r"\d+(\.\d+){0,2}(\w+|\+\w+)?", arguments.torch):
        raise UsageError(f"--torch takes a version such as 2.3.1, not {arguments.torch!r}")
    if (
        arguments.python is not None
        and os.sep not in arguments.python
        and not re.fullmatch(r"3(\.\d+){1,2}", arguments.python)
    ):
        raise UsageError(f"--python takes a version such as 3.12 or a path, not {arguments.python!r}")
    settings = options.given(arguments)
    folder = Path(arguments.folder).resolve()
    place = Path(arguments.env or folder / ".venv").expanduser().resolve()
    if not arguments.dry_run:
        environment.check_place(place, folder)

    with tempfile.TemporaryDirectory(prefix="compatshim-setup-") as scratch:
        uv = Uv(Path(scratch))
        say(f"Reading {folder}")
        project = Project(folder)
        if arguments.torch or project.uses_torch():
            torch, python = interpreter.with_torch(uv, arguments.torch, arguments.python)
        else:
            torch, python = None, interpreter.without_torch(uv, arguments.python)
        uv.python = python.path
        say("Choosing releases")
        dated = dating.at(settings["era"], "--era") if "era" in settings else dating.find_era(project, uv)
        planner = Planner(project, uv, python, torch, dated)
        if arguments.torch:
            planner.also("torch", "--torch")
        first = plan = planner.plan()
        if not arguments.json:
            setup_report.show_plan(planner, plan)
        failures = None
        if not arguments.dry_run:
            settings.update({"era": dated.era} if dated else {})
            plan, failures = Builder(planner, settings, say).build(place, plan)

    if arguments.json:
        terminal.print_json(setup_report.document(planner, plan, place, failures))
    elif failures is not None:
        setup_report.show_outcome(planner, place, [it for it in plan.decisions if it not in first.decisions], failures)
    # What the plan listed as not installed is no surprise; a package that is installed and fails to import is.
    return int(any("." not in it.module and it.missing != it.module for it in failures or []))


def say(progress: str) -> None:
    sys.stdout.flush()
    print(terminal.paint(terminal.printable(progress), "dim", sys.stderr), file=sys.stderr, flush=True)
