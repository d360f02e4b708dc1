"""Ends a process together with those that it has started."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys


def kill_group(leader: int) -> None:
    """The leader must have been started with `start_new_session`."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS gives the second for zombies.
            os.killpg(leader, signal.SIGKILL)
