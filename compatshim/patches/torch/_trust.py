"""Decides whether a checkpoint may hold arbitrary objects. docs/trusted-checkpoints.md has the threat model."""

from __future__ import annotations

import base64
import csv
import hashlib
import os
import sys
from pathlib import Path
from typing import Any

from compatshim.engine.settings import TRUSTED_FOLDERS

from ._bare_load import STARTED_IN

_STRONG_HASHES = ("sha256", "sha384", "sha512")
_INSTALL_FOLDERS = {"site-packages", "dist-packages"}
_PROJECT_MARKS = (".git", "setup.py", "pyproject.toml", "requirements.txt")


def is_in_trusted_folder(file: Path) -> bool:
    return any(Path(folder) in file.parents for folder in TRUSTED_FOLDERS)


def is_installers_folder(path: str | Path) -> bool:
    """For a folder of packages: whether an installer filled it. A project's is one where downloads land."""
    path = Path(os.path.realpath(path))
    if path.name in _INSTALL_FOLDERS:
        return True
    # `pip install --target` may use any folder. A project is told by where the program runs, and by its marks.
    script = getattr(sys.modules.get("__main__"), "__file__", None) or "-"
    projects = [Path(os.path.realpath(it)) for it in (STARTED_IN, ".", os.path.dirname(script))]
    if any(path == project or path in project.parents or project in path.parents for project in projects):
        return False
    return not any((folder / mark).exists() for folder in (path, *path.parents) for mark in _PROJECT_MARKS)


def real_file(source: Any) -> Path | None:
    """The file that a path or an open file stands for."""
    if isinstance(source, (str, os.PathLike)):
        return Path(os.path.realpath(source))
    try:
        descriptor = source.fileno()
    except (AttributeError, OSError):  # A buffer, or a member of an archive.
        return None
    # A name proves nothing, as the folder or a link may have changed since; it must lead to the open file.
    for name in f"/proc/self/fd/{descriptor}", getattr(source, "name", None):
        if isinstance(name, (str, os.PathLike)):
            file = Path(os.path.realpath(name))
            if file.exists() and os.path.samestat(file.stat(), os.fstat(descriptor)):
                return file
    return None


def ships_with_imported_package(file: Path) -> bool:
    for package in file.parents:
        code = package / "__init__.py"
        for root in package.parents if code.is_file() else ():
            module = sys.modules.get(".".join(package.relative_to(root).parts))
            has_run = getattr(module, "__dict__", {}).get("__file__")
            if has_run and os.path.realpath(has_run) == str(code):
                return is_installers_folder(root) and _one_record_vouches(root, code, file)
    return False


def _one_record_vouches(root: Path, *files: Path) -> bool:
    """A RECORD is the package's own when it sits beside the package and lists the code that has run."""
    names = {file.relative_to(root).as_posix(): file for file in files}
    for record in root.glob("*.dist-info/RECORD"):
        with record.open(encoding="utf-8", errors="replace", newline="") as lines:
            hashes = {row[0]: row[1] for row in csv.reader(lines) if len(row) > 1 and row[0] in names}
        if hashes.keys() == names.keys() and all(_has_hash(names[name], hashes[name]) for name in names):
            return True
    return False


def _has_hash(file: Path, recorded: str) -> bool:
    algorithm, _, expected = recorded.partition("=")
    if algorithm not in _STRONG_HASHES:
        return False
    digest = hashlib.new(algorithm)
    with file.open("rb") as content:
        while chunk := content.read(1 << 20):
            digest.update(chunk)
    return base64.urlsafe_b64encode(digest.digest()).rstrip(b"=").decode() == expected.rstrip("=")
