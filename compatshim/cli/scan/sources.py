"""Finds a project's files and parses them."""

from __future__ import annotations

import ast
import os
import stat
import warnings
from typing import Iterator, NamedTuple, Sequence

from . import notebook

#: A syntax tree can take over 100 times its source's size. A notebook is mostly outputs, which are not parsed.
MEGABYTES = {".py": 10, ".ipynb": 200}
_PASSED_OVER = {"__pycache__", "site-packages", "dist-packages", "node_modules"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}


class Skipped(NamedTuple):
    file: str
    reason: str


def files_in(paths: Sequence[str], skipped: list[Skipped]) -> list[str]:
    """A path that is named is always read, even a virtual environment."""
    found: dict[str, str] = {}
    for path in paths:
        for file in _walk(path, skipped) if os.path.isdir(path) else [path]:
            found.setdefault(os.path.realpath(file), file[2:] if file.startswith("./") else file)
    return list(found.values())


def _walk(top: str, skipped: list[Skipped]) -> Iterator[str]:
    def unreadable(error: OSError) -> None:
        skipped.append(Skipped(error.filename, str(error.strerror)))

    for folder, folders, files in os.walk(top, onerror=unreadable):
        if folder != top and not _ENVIRONMENT_MARKS.isdisjoint([*folders, *files]):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _PASSED_OVER)
        # macOS leaves its metadata beside a file, as ._name.py.
        wanted = (name for name in sorted(files) if name.lower().endswith(tuple(MEGABYTES)) and name[:2] != "._")
        yield from (os.path.join(folder, name) for name in wanted)


def trees_in(file: str, skipped: list[Skipped]) -> list[tuple[int | None, ast.Module]]:
    """One tree for a script; for a notebook one for each code cell, with the cell's number."""
    suffix = ".ipynb" if file.lower().endswith(".ipynb") else ".py"
    trees: list[tuple[int | None, ast.Module]] = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of invalid escapes and the like, in code that is not ours.
        try:
            data = _read(file, MEGABYTES[suffix])
            if suffix == ".py":
                return [(None, ast.parse(data))]
            for number, source in notebook.code_cells(data):
                try:
                    trees.append((number, notebook.parse_cell(source)))
                except (SyntaxError, ValueError) as error:
                    skipped.append(Skipped(file, f"cell {number}: {explain(error)}"))
        except (OSError, SyntaxError, ValueError, RecursionError, MemoryError) as error:
            skipped.append(Skipped(file, explain(error)))
    return trees


def explain(error: Exception) -> str:
    if isinstance(error, SyntaxError):
        return f"cannot be parsed: {error.msg}" + (f" (line {error.lineno})" if error.lineno else "")
    if isinstance(error, (RecursionError, MemoryError)):
        return "cannot be parsed: it is nested too deeply"
    return getattr(error, "strerror", None) or str(error)


def _read(file: str, megabytes: int) -> bytes:
    details = os.stat(file)
    if not stat.S_ISREG(details.st_mode):
        raise ValueError("not a regular file")
    if details.st_size > megabytes * 10**6:
        raise ValueError(f"too large: {details.st_size / 10**6:.1f} MB, and the limit is {megabytes} MB")
    with open(file, "rb") as stream:
        return stream.read()
