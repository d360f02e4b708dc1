"""How a process tells the recorder what happened: it appends lines of JSON to a file."""

import json
import os
import sys
from typing import Any

FOLDER = os.environ.get("COMPATSHIM_RECORDING", "")
EVENTS = "events.jsonl"
#: Holds a file for each process group, which is locked as long as a Python process of that group lives.
GROUPS = "groups"

# The program may replace these, and so does files.py.
_open, _write, _close = os.open, os.write, os.close


def read(name: str) -> Any:
    with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
        return json.load(file)


def begin() -> None:
    """Makes this process's group known, since launchers such as torchrun give each worker its own."""
    if sys.platform != "win32":
        import fcntl

        descriptor = _open(os.path.join(FOLDER, GROUPS, str(os.getpgid(0))), os.O_CREAT | os.O_RDWR)
        fcntl.flock(descriptor, fcntl.LOCK_SH)


def note(kind: str, **facts: Any) -> None:
    line = json.dumps(dict(facts, kind=kind, pid=os.getpid())) + "\n"
    try:
        descriptor = _open(os.path.join(FOLDER, EVENTS), os.O_WRONLY | os.O_APPEND)
    except FileNotFoundError:  # The recording is over.
        return
    try:
        _write(descriptor, line.encode())  # One write, so that the lines of two processes do not mix.
    finally:
        _close(descriptor)
