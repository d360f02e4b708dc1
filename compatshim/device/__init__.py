"""COMPATSHIM_DEVICE: every request for CUDA goes to another device. The patch `torch.cuda_redirect` calls `apply`."""

from __future__ import annotations

import os
import sys

from compatshim.engine import hook, settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from compatshim import Changes

#: The modules of this package that each redirect one side of torch.
PARTS = "placement stand_ins machine streams random_state precision half_precision parallel extensions".split()
#: Set once the line on stderr is out, so that workers and ranks do not repeat it.
_ANNOUNCED = "COMPATSHIM_DEVICE_ANNOUNCED"


class _NameCheck(hook.Watcher):
    """Fails the import of torch. A failing patch would only be rolled back, and the program would go on without it."""

    def after(self, module: Any, late: bool) -> None:
        from . import target

        target.device()


def activate() -> None:
    """Runs at start-up, so it imports nothing of torch's."""
    os.environ["COMPATSHIM_DEVICE"] = settings.DEVICE
    hook.watch(_NameCheck("torch"))


def apply(changes: Changes, torch: Any) -> None:
    from importlib import import_module

    from compatshim.era import session

    from . import target

    if not target.is_known():
        return  # _NameCheck raises.
    session.find_roots()
    for part in PARTS:
        import_module(f"{__name__}.{part}").apply(changes)
    if os.environ.get(_ANNOUNCED) != settings.DEVICE:
        os.environ[_ANNOUNCED] = settings.DEVICE
        print(f"compatshim: requests for CUDA go to {settings.DEVICE} (COMPATSHIM_DEVICE)", file=sys.stderr)
