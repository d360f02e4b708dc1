"""Switch the shim on for every start of this environment's Python."""

from __future__ import annotations

from argparse import Namespace

from ..startup import installer


def run(arguments: Namespace) -> int:
    done = installer.install()
    if done.detour:
        print(f"{done.detour}, so a .pth file is used.")
    print(f"{'Installed' if done.changed else 'Already installed'} in {done.file}")
    return 0
