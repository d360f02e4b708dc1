"""Build an environment in which an old project runs unedited.

Pure-Python dependencies stay at the project's time, compiled ones move forward
to releases that install here, and the shim is switched on with the project's
era. Needs uv and the network. Nothing in the project is edited, and its code
runs only with --build. A second setup remembers the flags of the first.
"""

from __future__ import annotations

import os
import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import UsageError, options, terminal

if TYPE_CHECKING:
    from ..environment.choices import Choices

EXAMPLES = """\
  compatshim setup old-project/
  compatshim setup --dry-run             only print the plan for this folder
  compatshim setup --build --with timm==0.4.12 --without wandb
  compatshim setup --torch 2.3.1 --era 2020-03 --device cpu old-project/
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", metavar="FOLDER", help="the project (default: this folder)")
    parser.add_argument("--torch", metavar="VERSION", help="the release to run on (default: the newest for this GPU)")
    parser.add_argument("--python", metavar="VERSION", help="a version or a path (default: one that torch supports)")
    parser.add_argument("--env", metavar="PATH", help="where to build it (default: FOLDER/.venv)")
    repeated: dict[str, Any] = {"action": "append", "default": []}
    parser.add_argument("--with", dest="added", metavar="REQUIREMENT", help="install this too, or instead", **repeated)
    parser.add_argument("--without", metavar="NAME", help="leave this package out", **repeated)
    parser.add_argument("--build", action="store_true", help="also build the project, and its git+ and path lines")
    parser.add_argument("--lock", metavar="FILE", help="build the environment that this lock describes")
    parser.add_argument("--dry-run", action="store_true", help="print the plan, and build nothing")
    parser.add_argument("--json", action="store_true", help="print JSON")
    options.add(parser, "era", "device", "trust")


def run(arguments: Namespace) -> int:
    # Imported here, so that the other commands do not wait for them.
    from ..environment import setup
    from . import setup_report

    if not os.path.isdir(arguments.folder):
        raise UsageError(f"there is no folder {arguments.folder}")
    asked = _choices(arguments)
    folder = Path(arguments.folder).resolve()
    place = Path(arguments.env or folder / ".venv").expanduser().resolve()
    lock_file = Path(arguments.lock).resolve() if arguments.lock else None
    if not arguments.dry_run:
        setup.check_place(place, folder)

    with setup.opened(folder, place, asked, terminal.say, lock_file=lock_file) as opened:
        first = opened.plan
        if not arguments.json:
            setup_report.show_plan(opened)
        failures = None if arguments.dry_run else opened.build()

    if arguments.json:
        terminal.print_json(setup_report.document(opened, failures))
    elif failures is not None:
        setup_report.show_outcome(opened, [it for it in opened.plan.decisions if it not in first.decisions], failures)
    # What the plan listed as not installed is no surprise; a package that is installed and fails to import is.
    return int(bool(opened.build_errors) or any("." not in it.module and not it.is_absent for it in failures or []))


def _choices(arguments: Namespace) -> Choices:
    from ..environment.choices import Choices
    from ..project.needs import from_git_line, parse

    torch, python, added, without = arguments.torch, arguments.python, [], []
    for text in arguments.added:
        need = parse(text, "--with")
        if need and need.name == "torch" and need.pin:
            torch = need.pin
        elif need and need.name in ("torch", "torchvision", "torchaudio") and need.specifier:
            raise UsageError(f"the release of {need.name} is chosen with --torch")
        elif need or from_git_line(text, "--with"):
            added.append(text)
        else:
            raise UsageError(f"--with takes a requirement such as timm==0.4.12, or a git+ line, not {text!r}")
    for text in arguments.without:
        need = parse(text, "--without")
        if not need or need.specifier or need.name in ("packaging", "wrapt"):
            raise UsageError(f"--without takes the name of a package that compatshim does not need, not {text!r}")
        if any((it := parse(other, "")) and it.name == need.name for other in added):
            raise UsageError(f"{need.name} is named by both --with and --without")
        without.append(need.name)
    if torch is not None and not re.fullmatch(r"\d+(\.\d+){0,2}(\w+|\+\w+)?", torch):
        raise UsageError(f"--torch takes a version such as 2.3.1, not {torch!r}")
    if python is not None and os.sep not in python and not re.fullmatch(r"3(\.\d+){1,2}", python):
        raise UsageError(f"--python takes a version such as 3.12 or a path, not {python!r}")
    if arguments.lock and (torch or added or without):
        raise UsageError("--lock names every release, so it goes without --torch, --with and --without")
    settings = options.given(arguments)
    return Choices(
        torch or "", python or "", arguments.build, added=tuple(added), without=tuple(without), settings=settings
    )
