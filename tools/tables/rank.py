"""python -m tools.tables.rank PROJECT ...: the names that are only explained, by how many of the projects use them."""

from __future__ import annotations

import ast
import sys
import warnings
from collections import Counter
from pathlib import Path
from typing import Iterator

from . import rows
from .releases import DISTRIBUTIONS


def imported_names(tree: ast.AST) -> Iterator[tuple[str, str]]:
    """(the name in the file, its full name)"""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((it.asname or it.name, it.name) for it in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from ((it.asname or it.name, f"{node.module}.{it.name}") for it in node.names)


def full_name(node: ast.AST, imported: dict[str, str]) -> str:
    if isinstance(node, ast.Attribute):
        return f"{full_name(node.value, imported)}.{node.attr}"
    return imported.get(node.id, node.id) if isinstance(node, ast.Name) else "?"


def names_in(file: Path) -> set[str]:
    """Full names with their parents, and "function(keyword)". A method of an instance cannot be told."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return set()
    imported = dict(imported_names(tree))
    used = {*imported.values(), *(full_name(it, imported) for it in ast.walk(tree) if isinstance(it, ast.Attribute))}
    used = {name.rsplit(".", cut)[0] for name in used for cut in range(name.count(".") + 1)}
    calls = [it for it in ast.walk(tree) if isinstance(it, ast.Call)]
    return used | {f"{full_name(call.func, imported)}({it.arg})" for call in calls for it in call.keywords}


def names_in_project(folder: Path) -> set[str]:
    files = [file for file in folder.rglob("*.py") if "site-packages" not in file.parts and file.is_file()]
    return set().union(*map(names_in, files))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if not sys.argv[1:] or not all(Path(folder).is_dir() for folder in sys.argv[1:]):
        sys.exit("give the folders of the projects")
    tables = [rows.read(rows.PATCHES / package / "removed.rows") for package in DISTRIBUTIONS]
    removed = {f"{row.section}.{row.subject}" for table in tables for row in table}
    users = Counter(name for folder in sys.argv[1:] for name in names_in_project(Path(folder)) & removed)
    for name, count in sorted(users.items(), key=lambda it: (-it[1], it[0])):
        print(count, name)
