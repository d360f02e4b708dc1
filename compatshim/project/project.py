"""Gathers what a project needs from all its files."""

from __future__ import annotations

import re
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from ..patches import tables
from ..patches.import_names import distribution_of
from . import conda_file, hints, package_files, requirements_file
from .imports import Import, imports_in
from .needs import Need, Needs

_REQUIREMENTS = re.compile(r"(.*[-_.])?(requirements?|reqs)([-_.].*)?\.(txt|in)", re.IGNORECASE)
_NOT_FOR_RUNNING = re.compile(r"(^|[-_./])(dev|docs?|tests?|testing|lint|ci|optional|extras?|build)([-_./]|$)")
#: With this many pins and nothing else, a list is a dump of somebody's machine, and holds much that is not needed.
_FROZEN_PINS = 25


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.found = read_needs(folder)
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
        return any(name in (distribution_of(it.module), canonicalize_name(it.package)) for it in self.imports)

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
        needs: dict[str, Need] = {}
        for it in self.required_imports():
            name = distribution_of(it.module) or self._named_in_the_instructions(it)
            is_too_large = name in tables.LARGE and not it.at_start
            if not name or name in listed or is_too_large or (name in tables.SERVICES and it.package in probed):
                continue
            needs.setdefault(name, Need(name, SpecifierSet(), f"imported by {it.place}", optional=True))
        return list(needs.values())

    def _named_in_the_instructions(self, wanted: Import) -> str | None:
        name = canonicalize_name(wanted.package)
        return name if name in self.found.named else None

    def required_imports(self) -> list[Import]:
        return [it for it in self.imports if not it.guarded]


def read_needs(folder: Path) -> Needs:
    needs = Needs(folder)
    _read_lists(needs)
    package_files.read(needs)
    hints.read(needs)
    return needs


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
