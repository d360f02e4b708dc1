"""Undo `compatshim install`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..startup import installer

EXAMPLES = """\
  compatshim uninstall
"""


def configure(parser: ArgumentParser) -> None:
    """It has no options."""


def run(arguments: Namespace) -> int:
    print("\n".join(f"Removed from {file}" for file in installer.uninstall()) or "Nothing was installed.")
    return 0
