"""The `compatshim` command. Each subcommand is a module with `configure(parser)` and `run(arguments)`."""

from __future__ import annotations

import argparse
import sys
from typing import Sequence

from .. import __version__
from ..startup.installer import InstallError
from . import install, uninstall


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="compatshim")
    parser.add_argument("--version", action="version", version=f"compatshim {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in install, uninstall:
        command = commands.add_parser(module.__name__.rpartition(".")[2], help=module.__doc__)
        command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    try:
        return arguments.run(arguments)
    except InstallError as error:
        print(f"compatshim: {error}", file=sys.stderr)
        return 1
