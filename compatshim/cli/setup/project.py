"""Gathers what a project needs from all its files."""

from __future__ import annotations

import re
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from ..scan import sources
from . import conda_file, package_files, requirements_file, tables
from .imports import Import, imports_in
from .needs import Need, Needs, parse

_REQUIREMENTS = re.compile(r"(.*[-_.])?(requirements?|reqs)([-_.].*)?\.(txt|in)", re.IGNORECASE)
_NOT_FOR_RUNNING = re.compile(r"(^|[-_./])(dev|docs?|tests?|testing|lint|ci|optional|extras?|build)([-_./]|$)")
_INSTALL_COMMAND = re.compile(r"\b(?:pip3?|conda|mamba) +install +([^`\n]*)")
_PIN = re.compile(r"(?<![\w./-])([A-Za-z][\w.-]*)==?(\d+\.[\w.+]*\w)")
_LISTED_PIN = re.compile(r"^[\s*`-]*([A-Za-z][\w.-]*)`?(?: *==? *| +)(\d+\.[\w.+]*\w)[`\s]*$", re.MULTILINE)
_ASSERTED_PIN = re.compile(r"""^assert +(\w+)\.__version__ *== *["'](\d[\w.]*)["']""", re.MULTILINE)
#: With this many pins and nothing else, a list is a dump of somebody's machine, and holds much that is not needed.
_FROZEN_PINS = 25


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.found = Needs(folder)
        _read_lists(self.found)
        package_files.read(self.found)
        _read_hints(self.found)
        self.imports = imports_in(folder)
        self.needs = [*self._listed(), *self._from_conda()]
        self.needs += self._from_imports()
        self.hints = list(filter(self._agrees_with_the_lists, self.found.hints))

    def hint(self, name: str) -> Need | None:
        return next((need for need in self.hints if need.name == name), None)

    def _agrees_with_the_lists(self, hint: Need) -> bool:
        specifiers = [need.specifier for need in self.needs if need.name == hint.name]
        return not hint.pin or all(hint.pin.rstrip(".*") in specifier for specifier in specifiers)

    def uses_torch(self) -> bool:
        return any(need.name in tables.TORCH_FAMILY for need in self.needs)

    def imports_distribution(self, name: str) -> bool:
        return any(name in (tables.distribution_of(it.module), canonicalize_name(it.package)) for it in self.imports)

    def _listed(self) -> list[Need]:
        listed = self.found.listed
        is_dump = sum(bool(need.pin) for need in listed + self.found.conda) >= _FROZEN_PINS
        return [need._replace(optional=is_dump and not self.imports_distribution(need.name)) for need in listed]

    def _from_conda(self) -> list[Need]:
        taken, others = [], []
        for need in self.found.conda:
            if need.name in tables.KNOWN_NAMES or self.imports_distribution(need.name):
                taken.append(need._replace(optional=True))  # Conda has releases that PyPI never had.
            elif need.name not in ("python", "pip"):
                others.append(need.name)
        if others:
            source = self.found.conda[0].source.partition(":")[0]
            self.found.skip(" ".join(others), source, "conda packages that the table does not map to PyPI")
        return taken

    def _from_imports(self) -> list[Need]:
        """A guarded import is optional, and installing its package would switch on what the user did not ask for."""
        listed = {need.name for need in self.needs}
        listed |= {usual for name, usual in tables.STANDS_IN_FOR.items() if name in listed}
        probed = {it.package for it in self.imports if it.guarded}
        needs = {}
        for it in self.required_imports():
            name = tables.distribution_of(it.module)
            if not name or name in listed or name in tables.ONLY_WHEN_LISTED:
                continue
            if name not in needs and not (name in tables.SERVICES and it.package in probed):
                needs[name] = Need(name, SpecifierSet(), f"imported by {it.place}", optional=True)
        return list(needs.values())

    def required_imports(self) -> list[Import]:
        return [it for it in self.imports if not it.guarded]


def _read_lists(needs: Needs) -> None:
    """Those at the top, and only if there are none, those one folder down."""
    for pattern in "*", "[!.]*/*":
        files = [file for file in sorted(needs.folder.glob(pattern)) if file.is_file()]
        files = [file for file in files if not _NOT_FOR_RUNNING.search(needs.label(file))]
        lists = [file for file in files if _REQUIREMENTS.fullmatch(file.name)]
        lists += [file for file in files if file.parent.name == "requirements" and file.suffix == ".txt"]
        for file in [file for file in lists if file.name.lower() == "requirements.txt"] or lists:
            requirements_file.read(needs, file)
        for file in files:
            if file.suffix in (".yml", ".yaml") and (pattern == "*" or re.search("env|conda", needs.label(file))):
                conda_file.read(needs, file)
        if needs.files:
            return


def _read_hints(needs: Needs) -> None:
    def add(name: str, version: str, file: Path) -> None:
        if need := parse(f"{name}=={version}", needs.label(file)):
            needs.hints.append(need._replace(optional=True))

    for script in sources.files_in([str(needs.folder)], []):
        file = Path(script)
        if file.suffix == ".py" and file.is_file():
            for package, version in _ASSERTED_PIN.findall(needs.read(file)):
                add(tables.distribution_of(package) or package, version, file)
    for file in sorted([*needs.folder.glob("*.md"), *needs.folder.glob("*.rst")]):
        text = needs.read(file) if file.is_file() else ""
        commands = " ".join(_INSTALL_COMMAND.findall(text))
        for name, version in _PIN.findall(commands) + _LISTED_PIN.findall(text):
            add(name, version, file)
