"""Switch the shim on for every start of this Python.

Adds a marked block to the environment's sitecustomize.py, and checks that it
takes effect. COMPATSHIM=0 still switches the shim off for one program.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..startup import installer

EXAMPLES = """\
  compatshim install
  COMPATSHIM=0 python train.py           one run without the shim
"""


def configure(parser: ArgumentParser) -> None:
    """It has no options."""


def run(arguments: Namespace) -> int:
    done = installer.install()
    if done.detour:
        print(f"{done.detour}, so a .pth file is used.")
    print(f"{'Installed' if done.changed else 'Already installed'} in {done.file}")
    return 0
