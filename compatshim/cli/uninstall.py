"""Undo `compatshim install`, and forget its settings."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..startup import installer, settings_file

EXAMPLES = """\
  compatshim uninstall
"""


def configure(parser: ArgumentParser) -> None:
    """It has no options."""


def run(arguments: Namespace) -> int:
    lines = [f"Removed from {file}" for file in installer.uninstall()]
    lines += [f"Removed {file}" for file in settings_file.remove()]
    print("\n".join(lines) or "Nothing was installed.")
    return 0
