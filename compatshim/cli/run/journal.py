"""The file in which a run's processes note their first use of each patch, and the report made from it."""

from __future__ import annotations

import os

#: Set for every launched program. With --report it holds "<the program's pid>:<the journal's path>".
VARIABLE = "COMPATSHIM_RUN"

owner, _, path = os.environ.get(VARIABLE, "").partition(":")


def begin() -> None:
    import tempfile

    global owner, path
    descriptor, path = tempfile.mkstemp(prefix="compatshim-report-")
    os.close(descriptor)
    owner = str(os.getpid())
    os.environ[VARIABLE] = f"{owner}:{path}"
    if hasattr(os, "fork"):
        _leave_a_stand_in()


def note(patch_id: str, row: str, place: str) -> None:
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_APPEND)
        try:
            os.write(descriptor, os.fsencode(f"{patch_id} {row} {place}\0"))  # One write, so none interleave.
        finally:
            os.close(descriptor)
    except OSError:  # The report is out, or this process runs on another machine.
        pass


def claim() -> dict[tuple[str, str], str] | None:
    """The place of each patch's and row's first use, in order. Only the first caller gets them."""
    try:
        with open(path, "rb") as file:
            entries = os.fsdecode(file.read()).split("\0")[:-1]
        os.unlink(path)
    except OSError:
        return None
    uses: dict[tuple[str, str], str] = {}
    for entry in entries:
        patch_id, row, place = entry.split(" ", 2)
        uses.setdefault((patch_id, row), place)
    return uses


def print_report() -> None:
    if (uses := claim()) is None:
        return
    ids = {patch_id for patch_id, _ in uses}
    lines = [f"compatshim: {len(ids) or 'no'} {'patch was' if len(ids) < 2 else 'patches were'} used"]
    width = max(map(len, ids), default=0)
    for (patch_id, row), place in uses.items():
        place = os.path.relpath(place, _start) if _start and place.startswith(_start + os.sep) else place
        lines.append(f"  {patch_id:{width}}  {place if place.isprintable() else ascii(place)}  {row}".rstrip())
    try:
        os.write(2, os.fsencode("\n".join(lines) + "\n"))  # The program may have replaced sys.stderr.
    except OSError:
        pass


def _leave_a_stand_in() -> None:
    """A process that reports if the program does not: it may be killed, or not be Python.

    It is not the program's parent, which would have to pass signals on, nor its child, which `wait` would find.
    It wakes when the pipe that the program inherits is closed.
    """
    import fcntl

    waiting_end, programs_end = os.pipe()
    if child := os.fork():
        os.waitpid(child, 0)
        os.close(waiting_end)
        fcntl.fcntl(programs_end, fcntl.F_DUPFD, 100)  # Shell scripts use the low numbers for their own files.
        return
    try:
        os.setsid()
        if not os.fork():
            for descriptor in {programs_end, 0, 1} - {waiting_end}:
                os.close(descriptor)
            os.read(waiting_end, 1)
            print_report()
    finally:
        os._exit(0)


try:
    _start = os.getcwd()
except OSError:  # The folder has been deleted.
    _start = ""
