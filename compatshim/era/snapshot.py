"""Records, inside an environment, which code is present at `setup`. Only that code is old there.

Nothing is imported from the environment, so it may belong to another Python. `record` describes the files.
"""

from __future__ import annotations

import json
import os
import re
from importlib import metadata
from pathlib import Path
from typing import Any, Iterable, Iterator, Sequence

from . import distributions as installed
from . import record, syntax
from .places import is_environment
from .statements import Statement, joined, statements_in

#: Sources of extensions. They are known by their bytes and by their place, so an edit leaves them old.
_COMPILED = (".c", ".cc", ".cpp", ".cxx", ".cu", ".pyx")
_MAGIC = re.compile(r"^([ \t]*)(?:[%!?]|[\w, ]+=[ \t]*[%!]).*$", re.MULTILINE)


def take(environment: Path, project: Path, distributions: Sequence[str]) -> None:
    """Record the project's sources and notebooks, and these installed distributions at their present versions.

    A record that is there already keeps its files, so that what the user has written since stays new. To keep it when
    the environment is built anew, copy the folder `record.FOLDER` over first. Names that are not installed are skipped.
    """
    environment, project = environment.resolve(), project.resolve()
    is_first = not record.exists(str(environment))
    index, statements = _contents(environment)
    index["project"] = str(project)
    if is_first:
        _enter(index, statements, _sources_in(project))
    earlier, index["distributions"] = index["distributions"], {}
    for name in distributions:
        if record.canonical(name) in installed.NEVER_OLD:
            continue
        for distribution, folder in _installed(environment, name):
            if source := installed.editable_source(distribution):
                entry = {"metadata": "", "paths": []}
                if record.canonical(name) not in earlier and not _is_within(Path(source), project):
                    _enter(index, statements, _sources_in(Path(source)))
            else:
                paths = [_relative(folder.parent / path, environment) for path in installed.top_paths(distribution)]
                entry = {"metadata": _relative(folder, environment), "paths": paths}
            index["distributions"][record.canonical(name)] = entry
    _write(environment, index, statements)


def add(environment: Path, files: Iterable[Path]) -> None:
    """Count these files as old too, such as those that the project's own build has generated. Call `take` first."""
    if not record.exists(str(environment)):
        raise ValueError(f"{environment} has no record of old code to add to")
    index, statements = _contents(environment)
    _enter(index, statements, filter(_is_source, files))
    _write(environment, index, statements)


def _contents(environment: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    if not record.exists(str(environment)):
        return {"files": {}, "distributions": {}}, {"files": {}, "units": []}
    return record.read(str(environment), record.INDEX), record.read(str(environment), record.STATEMENTS)


def _write(environment: Path, index: dict[str, Any], statements: dict[str, Any]) -> None:
    """Replace each file in one step. The index comes last, since its presence says that there is a record."""
    folder = environment / record.FOLDER
    folder.mkdir(exist_ok=True)
    index["id"] = record.digest(json.dumps([index["files"], statements["units"]]).encode())
    for name, contents in (record.STATEMENTS, statements), (record.INDEX, index):
        draft = folder / f"{name}.draft"
        draft.write_text(json.dumps({**contents, "format": record.FORMAT}), encoding="ascii")
        draft.replace(folder / name)


def _enter(index: dict[str, Any], statements: dict[str, Any], files: Iterable[Path]) -> None:
    units = set(statements["units"])
    for file in files:
        try:
            content = file.read_bytes()
        except OSError:  # Then Python cannot run it either.
            continue
        name = _relative(file.parent.resolve() / file.name, Path(index["project"]))
        index["files"][name] = record.digest(content)
        if file.suffix == ".ipynb":
            cells = [_parsed(cell) or [] for cell in _code_cells(content)]
            units.update(joined([it.fingerprint for it in cell]) for cell in cells if cell)
            found: list[Statement] | None = [statement for cell in cells for statement in cell]
        else:
            found = None if file.suffix in _COMPILED else _parsed(content)
        fingerprints = [statement.fingerprint for statement in found or ()]
        units.update(joined(fingerprints[i : i + it.length]) for i, it in enumerate(found or ()) if it.length)
        statements["files"][name] = None if found is None else " ".join(fingerprints)
    statements["units"] = sorted(units)


def _parsed(source: str | bytes) -> list[Statement] | None:
    tree = syntax.parse_quietly(source)
    return None if tree is None else statements_in(tree)


def _code_cells(content: bytes) -> list[str]:
    """Give the Python of each cell of a notebook, with `pass` in the place of magics."""
    try:
        notebook = json.loads(content)
        sheets = notebook.get("worksheets", [notebook])  # Format 3 has worksheets, and calls the source "input".
        cells = [cell for sheet in sheets for cell in sheet["cells"] if cell["cell_type"] == "code"]
        texts = ["".join(cell.get("source", cell.get("input", ""))) for cell in cells]
    except (ValueError, LookupError, TypeError, AttributeError):
        return []
    return [text if _parsed(text) is not None else _MAGIC.sub(r"\1pass", text) for text in texts]


def _sources_in(project: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(project):
        inner[:] = sorted(
            name
            for name in inner
            if name not in (".git", "__pycache__") and not is_environment(os.path.join(folder, name))
        )
        yield from filter(_is_source, (Path(folder, name) for name in sorted(names)))


def _is_source(file: Path) -> bool:
    """Tell whether the file is a module, a notebook, the source of an extension, or a script without a suffix."""
    if file.suffix not in ("", ".py", ".pyw", ".ipynb", *_COMPILED) or not file.is_file():
        return False
    if file.suffix:
        return True
    try:
        with file.open("rb") as script:
            first_line = script.readline(200)
    except OSError:
        return False
    return first_line.startswith(b"#!") and b"python" in first_line


def _installed(environment: Path, name: str) -> Iterator[tuple[metadata.Distribution, Path]]:
    """Yield the distribution of that name, with its metadata folder, if the environment has it."""
    for site_packages in [*environment.glob("lib/*/site-packages"), *environment.glob("Lib/site-packages")]:
        for folder in site_packages.glob("*-info"):
            if record.canonical(folder.stem.partition("-")[0]) == record.canonical(name):
                yield metadata.Distribution.at(folder), folder


def _is_within(path: Path, folder: Path) -> bool:
    return folder in (path, *path.parents)


def _relative(path: Path, folder: Path) -> str:
    return (path.relative_to(folder) if _is_within(path, folder) else path).as_posix()
