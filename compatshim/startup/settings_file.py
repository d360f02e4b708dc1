"""Writes the settings that are kept inside the environment. `engine.settings` reads them."""

from __future__ import annotations

import contextlib
import json
import os
from pathlib import Path
from typing import Any, Iterator

from ..engine import settings
from .installer import InstallError, write_file

#: The settings that have a flag and a variable, and what parts the entries of those that are lists.
NAMES = ("era", "old", "device", "trust")
SEPARATORS = {"old": ",", "trust": os.pathsep}


def as_flags(values: dict[str, Any]) -> dict[str, str]:
    """Returns each flag with the text that it takes. Settings that have no flag are left out."""
    flags = {}
    for name, value in values.items():
        if name in NAMES:
            flags[f"--{name}"] = SEPARATORS[name].join(value) if name in SEPARATORS else value
    return flags


def text_of(values: dict[str, Any]) -> bytes:
    return json.dumps({"format": settings.FILE_FORMAT, **values}, indent=2).encode() + b"\n"


@contextlib.contextmanager
def changed(values: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Gives all that is then stored. If the block fails, the file is put back."""
    if not values:
        yield settings.STORED
        return
    if settings.FILE_PROBLEM:
        raise InstallError(f"{settings.FILE_PROBLEM}. Mend or remove it first")
    file = Path(settings.FILE)
    before = file.read_bytes() if file.exists() else None
    stored = {name: value for name, value in {**settings.STORED, **values}.items() if value}
    write_file(file, text_of(stored))
    try:
        yield stored
    except BaseException:
        write_file(file, before)
        raise


def remove() -> list[Path]:
    files = [file for file in [Path(settings.FILE)] if file.exists()]
    for file in files:
        write_file(file, None)
    return files
