"""Reads the command line and starts a command: a module with `EXAMPLES`, `configure(parser)` and `run(arguments)`."""

from __future__ import annotations

import argparse
import os
import signal
import sys
import warnings
from typing import Any, NoReturn

from .. import CompatShimWarning, PatchError, __version__
from ..engine.selection import nearest
from ..project import SetupError
from ..startup.installer import InstallError
from . import UsageError, compare, doctor, explain, install, scan, setup, status, terminal, try_, uninstall
from .run import command as run

COMMANDS: dict[str, Any] = {
    "try": try_,
    "compare": compare,
    "setup": setup,
    "run": run,
    "scan": scan,
    "status": status,
    "doctor": doctor,
    "explain": explain,
    "install": install,
    "uninstall": uninstall,
}
EXAMPLES = """\
  compatshim try train.py --my-args      from a fresh clone to a training step
  compatshim compare train.py            are its numbers those of the old torch?
  compatshim setup old-project/          build an environment in which it runs
  compatshim scan .                      will this project run here?
  compatshim run --report train.py       run it, and list the patches used
  compatshim explain torch.batch_norm    what one patch does, and why
"""
_AFTER_SIGPIPE = 141
#: Their flags are followed by a program; of those flags, these take a value.
_START_A_PROGRAM = ("run", "try", "compare")
_TAKE_A_VALUE = ("--era", "--old", "--device", "--trust", "--steps", "--timeout", "--env", "--plot", "--against")


class Parser(argparse.ArgumentParser):
    def __init__(self, *, examples: str, **options: Any) -> None:
        layout = argparse.RawDescriptionHelpFormatter
        super().__init__(epilog=f"examples:\n{examples}", formatter_class=layout, allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")


def build_parser() -> Parser:
    description = "Run pinned research code, unmodified, on another PyTorch release."
    parser = Parser(prog="compatshim", usage="%(prog)s COMMAND ...", description=description, examples=EXAMPLES)
    parser.add_argument("--version", action="version", version=f"compatshim {__version__}")
    # argparse takes the width of the names' column from the metavar.
    commands = parser.add_subparsers(title="commands", prog="compatshim", dest="command", metavar="COMMAND".ljust(11))
    for name, module in COMMANDS.items():
        summary = module.__doc__.splitlines()[0]
        module.configure(commands.add_parser(name, help=summary, description=module.__doc__, examples=module.EXAMPLES))
    return parser


def dispatch(argv: list[str] | None) -> int:
    terminal.tolerate_any_text()
    warnings.formatwarning = _format_warning
    # Unwind, so that no process of ours is left running. Windows has no SIGHUP.
    for request_to_end in signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM):
        if signal.getsignal(request_to_end) == signal.SIG_DFL:
            signal.signal(request_to_end, lambda number, _: sys.exit(128 + number))
    try:
        try:
            return _parse_and_run(sys.argv[1:] if argv is None else argv)
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except UsageError as error:
        terminal.complain(str(error))
        return 2
    except BrokenPipeError:  # As in `compatshim status | head`.
        _abandon_output()
        return _AFTER_SIGPIPE
    except (SetupError, InstallError, PatchError, CompatShimWarning, OSError) as error:
        terminal.complain(str(error))
        _abandon_output()
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def _parse_and_run(words: list[str]) -> int:
    parser = build_parser()
    if not words:
        parser.print_help(sys.stderr)
        return 2
    if words[0] not in COMMANDS and not words[0].startswith("-"):
        raise UsageError(f"there is no command {words[0]!r}; the nearest is {nearest(words[0], list(COMMANDS))}")
    # argparse would read the program's arguments, and drop a "--" from among them.
    ours, program = _split(words) if words[0] in _START_A_PROGRAM else (words, [])
    arguments = parser.parse_args(ours, argparse.Namespace(program=program))
    if arguments.command is None:
        parser.error("name a command")
    return COMMANDS[arguments.command].run(arguments)


def _split(words: list[str]) -> tuple[list[str], list[str]]:
    """Returns our own words, and the program's. Short options, such as -m and -u, are Python's."""
    end = 1
    while end < len(words) and (words[end] == "-h" or (words[end].startswith("--") and words[end] != "--")):
        end += 2 if words[end] in _TAKE_A_VALUE else 1
    return words[:end], words[end:]


def _format_warning(message: Any, *_: Any, **__: Any) -> str:
    return terminal.paragraph("compatshim: warning:", str(message), hang=2) + "\n"


def _abandon_output() -> None:
    """Or Python would fail once more when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
