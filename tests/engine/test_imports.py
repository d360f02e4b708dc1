"""Imports run one way, as docs/architecture.md draws them. Those inside functions count too."""

import ast
import re
from importlib.util import resolve_name

import pytest
from support import ROOT

#: What each part may import, beside itself and the public names of `compatshim`.
MAY_IMPORT = {
    part: set(lower.split())
    for part, lower in {
        "engine": "",
        "kit": "engine",
        "kernel": "engine",
        "startup": "engine",
        "era": "engine kit",
        "source": "engine era",
        "device": "engine kit era kernel extensions",
        "extensions": "engine kit era",
        "standins": "engine kit era",
        "patches": "engine kit era device kernel source standins extensions",
        "isolation": "engine source",
        "diagnose": "engine era patches isolation",
        "project": "engine era patches source",
        "scan": "engine era startup source isolation diagnose project",
        "environment": "engine era extensions startup patches source isolation diagnose project",
        "training": "engine startup era patches source isolation diagnose project environment",
        "cli": "engine era kernel startup patches isolation diagnose project scan environment training",
    }.items()
}
FILES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts): file for file in sorted((ROOT / "compatshim").rglob("*.py"))
}


def imported_by(name):
    found = set()
    for node in ast.walk(ast.parse(FILES[name].read_bytes())):
        if isinstance(node, ast.Import):
            found.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
            found.update([module, *(f"{module}.{alias.name}" for alias in node.names)])
    return {module for module in found if module in FILES or f"{module}.__init__" in FILES}


def files_of(part):
    return [name for name in FILES if name.startswith(f"compatshim.{part}.")]


def test_every_part_is_listed():
    assert {name.split(".")[1] for name in FILES if name.count(".") > 1} <= set(MAY_IMPORT)


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_a_part_imports_only_those_below_it(part):
    allowed = {part, *MAY_IMPORT[part]}
    pairs = [(name, it) for name in files_of(part) for it in imported_by(name) if it != "compatshim"]
    assert [(name, it) for name, it in pairs if it.split(".")[1] not in allowed] == []


def test_every_folder_is_a_package_or_the_wheel_would_lack_it():
    folders = {file.parent for pattern in ("*.py", "*.rows") for file in (ROOT / "compatshim").rglob(pattern)}
    assert [folder for folder in folders if not (folder / "__init__.py").exists()] == []


@pytest.mark.parametrize("part", ["engine", "era", "source", "diagnose", "project", "scan", "environment", "training"])
def test_a_part_has_no_circle(part):
    left = {name: imported_by(name) for name in files_of(part)}
    while ready := [name for name, imports in left.items() if imports.isdisjoint(left)]:
        for name in ready:
            del left[name]
    assert left == {}


def test_the_engine_names_no_package():
    for name in files_of("engine"):
        assert not re.search(r"(?m)^\s*(import|from) (torch|numpy|compatshim\.patches)", FILES[name].read_text()), name
