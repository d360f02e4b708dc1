"""Changes an environment beside its place, and moves it there only when it is whole."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import IO, Iterator

from ..project import SetupError


@contextlib.contextmanager
def draft_for(place: Path, *, as_a_copy: bool) -> Iterator[Path]:
    """Yields a path on the same file system, which takes the place when the block ends without an error.

    A copy shares its files with the original, so a file in it must be replaced, never written to.
    """
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        holder = Path(tempfile.mkdtemp(prefix=_prefix(place), dir=place.parent))
    except OSError as error:
        raise SetupError(f"cannot write in {place.parent}: {error.strerror}. Name another place with --env") from None
    try:
        with open(holder / "in-use", "wb") as in_use:
            _lock(in_use)
            if as_a_copy:
                shutil.copytree(place, holder / place.name, symlinks=True, copy_function=_link)
            yield holder / place.name
            if place.exists():
                place.rename(holder / "earlier.environment")
            (holder / place.name).rename(place)
    finally:
        _remove(holder, place)


def remove_abandoned(place: Path) -> None:
    """Removes the drafts of runs that were killed outright."""
    for holder in place.parent.iterdir() if place.parent.is_dir() else ():
        if holder.name.startswith(_prefix(place)):
            try:
                with open(holder / "in-use", "ab") as in_use:
                    _lock(in_use)
            except OSError:  # Another setup is at work there.
                continue
            _remove(holder, place)


def _prefix(place: Path) -> str:
    return f".{place.name.lstrip('.')}.compatshim-draft-"


def _remove(holder: Path, place: Path) -> None:
    if not place.exists() and (holder / "earlier.environment").exists():
        (holder / "earlier.environment").rename(place)
    shutil.rmtree(holder, ignore_errors=True)


def _link(original: str, copy: str) -> None:
    try:
        os.link(original, copy)
    except OSError:  # This file system has no hard links.
        shutil.copy2(original, copy)


def _lock(file: IO[bytes]) -> None:
    """Raises an OSError if another process holds the file."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
