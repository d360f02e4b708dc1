"""Switch the shim on for every start of this Python.

Adds a marked block to the environment's sitecustomize.py, and checks that it
takes effect. COMPATSHIM=0 still switches the shim off for one program. Each
flag is stored in the environment, beside those stored before; an empty value
removes it.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..engine import settings
from ..startup import installer, settings_file
from . import options, terminal

EXAMPLES = """\
  compatshim install
  compatshim install --era 2020 --old timm --device cpu
  compatshim install --device ""         take that setting back
  COMPATSHIM=0 python train.py           one run without the shim
"""


def configure(parser: ArgumentParser) -> None:
    options.add(parser)


def run(arguments: Namespace) -> int:
    with settings_file.changed(options.given(arguments)) as stored:
        done = installer.install()
    if done.detour:
        print(f"{done.detour}, so a .pth file is used.")
    print(f"{'Installed' if done.changed else 'Already installed'} in {done.file}")
    if flags := settings_file.as_flags(stored):
        print(f"Stored in {settings.FILE}:")
        terminal.print_table(list(flags.items()))
    return 0
