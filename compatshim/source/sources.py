"""Finds a project's files and parses them."""

from __future__ import annotations

import ast
import glob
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
    #: False for a linked folder: what it holds may be no part of the project.
    is_a_fault: bool = True


class ParsedFile(NamedTuple):
    data: bytes
    #: One tree for a script; for a notebook one for each code cell, with the cell's number.
    trees: list[tuple[int | None, ast.Module]]
    #: The lines on which `async` is a name, as it could be before Python 3.7.
    async_lines: list[int]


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

    walked = [os.path.realpath(top)]
    for folder, folders, files in os.walk(top, onerror=unreadable, followlinks=True):
        if folder != top and not _ENVIRONMENT_MARKS.isdisjoint([*folders, *files]):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _PASSED_OVER)
        folders[:] = [name for name in folders if _is_entered(os.path.join(folder, name), walked, skipped)]
        # macOS leaves its metadata beside a file, as ._name.py.
        wanted = (name for name in sorted(files) if name.lower().endswith(tuple(MEGABYTES)) and name[:2] != "._")
        yield from (os.path.join(folder, name) for name in wanted)


def _is_entered(folder: str, walked: list[str], skipped: list[Skipped]) -> bool:
    """A link is followed to Python code, but not to a data set, nor round in a circle."""
    if not os.path.islink(folder):
        return True
    target = os.path.realpath(folder)
    common = [(os.path.commonpath([target, root]), root) for root in walked]
    if any(shared == root for shared, root in common):
        return False
    if any(shared == target for shared, _ in common):
        reason = "a link to a folder above; not followed"
    elif not any(glob.iglob(os.path.join(glob.escape(target), "*.py"))):
        reason = "a link to a folder with no .py file at its top; not followed unless you name it"
    else:
        walked.append(target)
        return True
    skipped.append(Skipped(os.path.normpath(folder), reason, is_a_fault=False))
    return False


def read(file: str, skipped: list[Skipped]) -> ParsedFile:
    suffix = ".ipynb" if file.lower().endswith(".ipynb") else ".py"
    source = ParsedFile(b"", [], [])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of invalid escapes and the like, in code that is not ours.
        try:
            source = source._replace(data=_read(file, MEGABYTES[suffix]))
            if suffix == ".py":
                source.trees.append((None, _parse(source.data, source.async_lines)))
                return source
            for number, cell in notebook.code_cells(source.data):
                try:
                    source.trees.append((number, ast.parse(notebook.as_python(cell))))
                except (SyntaxError, ValueError) as error:
                    skipped.append(Skipped(file, f"cell {number}: {explain(error)}"))
        except (OSError, SyntaxError, ValueError, RecursionError, MemoryError) as error:
            skipped.append(Skipped(file, explain(error)))
    return source


def _parse(data: bytes, async_lines: list[int]) -> ast.Module:
    try:
        return ast.parse(data)
    except SyntaxError as error:
        if b"async" not in data:
            raise
        from ..era import syntax

        tree = syntax.parse(data, "<scan>", allow_async=True)
        async_lines.append(error.lineno or 1)
        return tree


def explain(error: Exception) -> str:
    if isinstance(error, SyntaxError):
        return f"cannot be parsed: {error.msg}" + (f" (line {error.lineno})" if error.lineno else "")
    if isinstance(error, (RecursionError, MemoryError)):
        return "cannot be parsed: it is nested too deeply"
    return getattr(error, "strerror", None) or str(error)


def content_of(file: str) -> bytes:
    """Returns nothing for a file that cannot be read."""
    try:
        return _read(file, MEGABYTES[".py"])
    except (OSError, ValueError):
        return b""


def _read(file: str, megabytes: int) -> bytes:
    details = os.stat(file)
    if not stat.S_ISREG(details.st_mode):
        raise ValueError("not a regular file")
    if details.st_size > megabytes * 10**6:
        raise ValueError(f"too large: {details.st_size / 10**6:.1f} MB, and the limit is {megabytes} MB")
    with open(file, "rb") as stream:
        return stream.read()
