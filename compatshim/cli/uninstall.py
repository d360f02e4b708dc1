"""Undo `compatshim install`."""

from __future__ import annotations

from argparse import Namespace

from ..startup import installer


def run(arguments: Namespace) -> int:
    print("\n".join(f"Removed from {file}" for file in installer.uninstall()) or "Nothing was installed.")
    return 0
