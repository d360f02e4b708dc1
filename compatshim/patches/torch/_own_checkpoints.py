"""Knows what `torch.save` has written here, by the digest of the part that can hold code.

docs/trusted-checkpoints.md has the threat model.
"""

from __future__ import annotations

import hashlib
import io
import os
import sys
from typing import Any

from compatshim.engine import settings

from ._bare_load import archive, rewinder
from ._trust import real_file

#: One SHA-256 a line. Only an environment from `setup` has it: any other may serve many projects and people.
DIGESTS_FILE = os.path.join(sys.prefix, "compatshim-checkpoints.txt")

_known: set[str] = set()
_bytes_read = 0


def digest(opened: Any) -> str | None:
    """Of the checkpoint that starts at the open file's position. None for TorchScript, which holds more code."""
    rewind = rewinder(opened)
    try:
        reader = archive(opened)
        if reader is not None:
            is_plain = reader.has_record("data.pkl") and not reader.has_record("constants.pkl")
            return hashlib.sha256(b"zip" + reader.get_record("data.pkl")).hexdigest() if is_plain else None
        rewind()
        whole = hashlib.sha256(b"all")
        while chunk := opened.read(1 << 20):
            whole.update(chunk)
        return whole.hexdigest()
    finally:
        rewind()


def note_saved(target: Any, start: int) -> None:
    """`target` is what `torch.save` was given, and `start` its position then."""
    if type(target) is io.BytesIO:
        back_to_the_end = rewinder(target)
        target.seek(start)
        found = digest(target)
        back_to_the_end()
    else:
        file = real_file(target)
        if file is None or not file.is_file():
            return
        if hasattr(target, "flush"):
            target.flush()
        with file.open("rb") as opened:
            opened.seek(start)
            found = digest(opened)
    if found is not None and found not in _known:
        _known.add(found)
        if settings.is_from_setup():
            with open(DIGESTS_FILE, "a", encoding="ascii") as digests:
                digests.write(f"{found}\n")


def is_own(opened: Any) -> bool:
    global _bytes_read
    if settings.is_from_setup() and os.path.exists(DIGESTS_FILE):
        with open(DIGESTS_FILE, "rb") as digests:
            digests.seek(_bytes_read)
            added = digests.read()
        _bytes_read += added.rfind(b"\n") + 1
        _known.update(added.decode("ascii", "replace").split())
    return bool(_known) and digest(opened) in _known
