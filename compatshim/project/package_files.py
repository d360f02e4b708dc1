"""Reads setup.py without running it, setup.cfg, pyproject.toml, Pipfile and the lock files that go with them."""

from __future__ import annotations

import ast
import configparser
import json
import re
import sys
import warnings
from typing import Any, Iterator

from . import SetupError, missing_extra, requirements_file
from .needs import Needs, parse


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
        if lines:
            needs.files.append(name)
        for line in lines:
            requirements_file.read_line(needs, line.partition(" #")[0], file, name)


def read_locks(needs: Needs) -> None:
    for name in "uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "Pipfile.lock":
        file = needs.folder / name
        if not file.is_file():
            continue
        try:
            versions = _locked_versions(name, needs.read(file))
        except (ValueError, TypeError, AttributeError, KeyError) as error:
            raise SetupError(f"cannot read {file}: {error}") from None
        needs.files.append(name)
        needs.constraints += filter(
            None, (parse(f"{package}=={version}", name) for package, version in versions.items())
        )


def _locked_versions(name: str, text: str) -> dict[str, str]:
    """Of several releases of one package, for different Pythons, the last one counts."""
    if name == "Pipfile.lock":
        entries = json.loads(text).get("default", {})
        return {package: entry["version"].lstrip("=") for package, entry in entries.items() if "version" in entry}
    document = parse_toml(text)
    return {
        it["name"]: it["version"] for it in document.get("package", document.get("packages", [])) if "version" in it
    }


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
    tools = document.get("tool", {})
    files = tools.get("setuptools", {}).get("dynamic", {}).get("dependencies", {}).get("file", [])
    files = files or tools.get("hatch", {}).get("metadata", {}).get("hooks", {}).get("requirements_txt", {}).get(
        "files", []
    )
    yield from (f"-r {name}" for name in ([files] if isinstance(files, str) else files))
    yield from _table_of_versions(poetry.get("dependencies", {}))


def _pipfile(needs: Needs, text: str) -> Iterator[str]:
    return _table_of_versions(parse_toml(text).get("packages", {}))


def _table_of_versions(table: dict[str, Any]) -> Iterator[str]:
    for name, entries in table.items():
        for entry in entries if isinstance(entries, list) else [entries]:
            entry = entry if isinstance(entry, dict) else {"version": entry}
            if name != "python" and not entry.get("optional"):
                yield _as_a_line(name, entry)


def _as_a_line(name: str, entry: dict[str, Any]) -> str:
    if "path" in entry:
        return "." if entry["path"] == "." else f"./{entry['path']}"
    if "git" in entry:
        revision = next((f"@{entry[key]}" for key in ("rev", "ref", "tag", "branch") if key in entry), "")
        return f"{name} @ git+{entry['git']}{revision}"
    markers = [entry["markers"]] if "markers" in entry else []
    if "platform" in entry:
        markers.append(f"sys_platform == '{entry['platform']}'")
    if "sys_platform" in entry:
        markers.append(f"sys_platform {entry['sys_platform']}")
    line = (
        f"{name} @ {entry['url']} " if "url" in entry else name + _in_pip_form(str(entry.get("version", "*")).strip())
    )
    return "; ".join([line, " and ".join(f"({marker})" for marker in markers)]) if markers else line


def _in_pip_form(version: str) -> str:
    """Poetry's ^1.2 keeps the first number that is not zero, and ~1.2 the first two."""
    found = re.fullmatch(r"([\^~])\s*(\d+(?:\.\d+)*)", version)
    if not found:
        if version == "*" or "|" in version:
            return ""
        return f"=={version}" if version[:1].isdigit() else version
    numbers = found[2].split(".")
    leading_zeros = next((index for index, number in enumerate(numbers) if int(number)), len(numbers))
    kept = numbers[: 2 if found[1] == "~" else leading_zeros + 1]
    return f">={found[2]},=={'.'.join(kept)}.*"
