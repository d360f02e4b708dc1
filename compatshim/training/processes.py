"""Starts a program apart from the terminal, passes on its output, and ends all of its processes."""

from __future__ import annotations

import codecs
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import TextIO

_KEPT_BYTES = 200_000


class Program:
    def __init__(self, command: list[str], cwd: Path, variables: dict[str, str], scratch: Path) -> None:
        self._groups = scratch / "groups"
        self._groups.mkdir()
        # A file, since a pipe would have to be read by a thread, and a stray process could hold it open.
        with open(scratch / "output", "ab") as output:
            self._output = open(scratch / "output", "rb")  # noqa: SIM115
            self._process = subprocess.Popen(
                command,
                cwd=cwd,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._tail = b""

    def status(self) -> int | None:
        return self._process.poll()

    def pass_output(self, stream: TextIO | None) -> None:
        """Writes what the program has printed since the last call."""
        left = os.fstat(self._output.fileno()).st_size - self._output.tell()
        while left > 0:
            chunk = self._output.read(min(left, _KEPT_BYTES))
            left = left - len(chunk) if chunk else 0
            self._tail = (self._tail + chunk)[-_KEPT_BYTES:]
            if stream is not None:
                stream.write(self._decoder.decode(chunk))
                stream.flush()

    def output(self) -> str:
        return self._tail.decode("utf-8", "replace")

    def close(self) -> None:
        self._output.close()

    def kill(self) -> None:
        """Gives no warning, since many programs save a checkpoint when they are asked to end."""
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(self._process.pid)], capture_output=True)
        else:
            groups = [self._process.pid]
            deadline = time.monotonic() + 10
            while groups and time.monotonic() < deadline:
                for group in groups:
                    try:
                        os.killpg(group, signal.SIGKILL)
                    except (ProcessLookupError, PermissionError):  # macOS gives the second for a group of zombies.
                        pass
                time.sleep(0.02)
                groups = [int(file.name) for file in self._groups.iterdir() if _is_locked(file)]
        self._process.wait()


def _is_locked(file: Path) -> bool:
    import fcntl

    with file.open() as held:
        try:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False
