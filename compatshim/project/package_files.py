"""Reads setup.py without running it, setup.cfg, pyproject.toml and Pipfile."""

from __future__ import annotations

import ast
import configparser
import re
import sys
import warnings
from typing import Any, Iterator

from . import SetupError, missing_extra, requirements_file
from .needs import Needs


def parse_toml(text: str) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        try:
            import tomli as tomllib
        except ImportError:
            raise missing_extra("tomli") from None
    return tomllib.loads(text)


def read(needs: Needs) -> None:
    readers = {"pyproject.toml": _pyproject, "setup.cfg": _setup_cfg, "setup.py": _setup_py, "Pipfile": _pipfile}
    for name, lines_in in readers.items():
        file = needs.folder / name
        if not file.is_file():
            continue
        try:
            lines = list(lines_in(needs, needs.read(file)))
        except SyntaxError as error:
            needs.skip(name, f"line {error.lineno}", f"cannot be parsed: {error.msg}")
            continue
        except (ValueError, TypeError, AttributeError, configparser.Error) as error:
            raise SetupError(f"cannot read {file}: {error}") from None
        needs.files += [name] * bool(lines)
        for line in lines:
            requirements_file.read_line(needs, line.partition(" #")[0], file, name)


def _note_own_packages(needs: Needs) -> None:
    source_folder = needs.folder / "src"
    holds_packages = source_folder.is_dir() and not (source_folder / "__init__.py").exists()
    needs.import_root = source_folder if holds_packages else needs.folder


def _setup_py(needs: Needs, text: str) -> Iterator[str]:
    _note_own_packages(needs)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        nodes = list(ast.walk(ast.parse(text)))
    values: dict[str, list[ast.expr]] = {}
    for node in nodes:
        if isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign)) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                values.setdefault(getattr(target, "id", ""), []).append(node.value)
        elif isinstance(node, ast.keyword) and node.arg == "install_requires":
            values.setdefault("setup()", []).append(node.value)
        elif isinstance(node, ast.Dict):
            entries = zip(node.keys, node.values)
            found = [value for key, value in entries if getattr(key, "value", "") == "install_requires"]
            values.setdefault("setup()", []).extend(found)
    for value in values.pop("setup()", []):
        yield from _strings(value, values)


def _strings(node: ast.expr, values: dict[str, list[ast.expr]]) -> Iterator[str]:
    """What can be known of a list without running the code. The imports make up for the rest."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield from node.value.splitlines()
    elif isinstance(node, ast.Name):
        for value in values.pop(node.id, []):
            yield from _strings(value, values)
    elif isinstance(node, (ast.List, ast.Tuple, ast.Set)):
        for item in node.elts:
            yield from _strings(item.value if isinstance(item, ast.Starred) else item, values)
    elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        yield from _strings(node.left, values)
        yield from _strings(node.right, values)


def _setup_cfg(needs: Needs, text: str) -> Iterator[str]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    if parser.has_section("options"):
        _note_own_packages(needs)
    listed = parser.get("options", "install_requires", fallback="").strip()
    if listed.startswith("file:"):
        yield from (f"-r {name.strip()}" for name in listed[5:].split(","))
    else:
        yield from listed.splitlines()


def _pyproject(needs: Needs, text: str) -> Iterator[str]:
    document = parse_toml(text)
    poetry = document.get("tool", {}).get("poetry", {})
    if poetry or "project" in document:
        _note_own_packages(needs)
    yield from document.get("project", {}).get("dependencies", [])
    yield from _table_of_versions(poetry.get("dependencies", {}))


def _pipfile(needs: Needs, text: str) -> Iterator[str]:
    return _table_of_versions(parse_toml(text).get("packages", {}))


def _table_of_versions(table: dict[str, Any]) -> Iterator[str]:
    for name, entry in table.items():
        entry = entry[0] if isinstance(entry, list) and entry else entry
        entry = entry if isinstance(entry, dict) else {"version": entry}
        if name == "python" or entry.get("optional") or "path" in entry:
            continue
        address = entry.get("git") or entry.get("url")
        yield f"{name} @ {address}" if address else name + _in_pip_form(str(entry.get("version", "*")).strip())


def _in_pip_form(version: str) -> str:
    """Poetry's ^1.2 keeps the first number that is not zero, and ~1.2 the first two."""
    found = re.fullmatch(r"([\^~])\s*(\d+(?:\.\d+)*)", version)
    if not found:
        return "" if version == "*" or "|" in version else "==" * version[:1].isdigit() + version
    numbers = found[2].split(".")
    leading_zeros = next((index for index, number in enumerate(numbers) if int(number)), len(numbers))
    kept = numbers[: 2 if found[1] == "~" else leading_zeros + 1]
    return f">={found[2]},=={'.'.join(kept)}.*"
