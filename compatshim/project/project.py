"""Gathers what a project needs from all its files."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from ..patches import known
from . import conda_file, hints, package_files, requirements_file
from .code import Codebase
from .entry_point import main_script
from .imports import Import, imports_in
from .needs import Need, Needs, Origin

_REQUIREMENTS = re.compile(r"(.*[-_.])?(requirements?|reqs)([-_.].*)?\.(txt|in)", re.IGNORECASE)
_PLATFORMS = {"win32": "win|windows", "darwin": "mac|macos|osx", "linux": "linux"}
_OTHER_PLATFORMS = "|".join(words for platform, words in _PLATFORMS.items() if platform != sys.platform)
_NOT_FOR_RUNNING = re.compile(
    rf"(?i)(^|[-_./])(dev|docs?|readthedocs|tests?|testing|lint|ci|optional|extras?|build|{_OTHER_PLATFORMS})([-_./]|$)"
)
#: With this many pins and nothing else, a list is a dump of somebody's machine, and holds much that is not needed.
_FROZEN_PINS = 25


class Project:
    def __init__(self, folder: Path, script: str = "", code: Codebase | None = None) -> None:
        """`script` is the one that will be started, if that is known. `code` saves reading the folder again."""
        self.folder = folder
        self.code = code or Codebase([str(folder)])
        self.script = script or main_script([str(folder)], relative_to=str(folder))
        #: The real paths of the files that the script imports by name.
        self.reached = self.code.reached_from(str(folder / self.script))
        self.reached_at_once = self.code.reached_from(str(folder / self.script), at_once=True)
        self.imports = imports_in(folder, self.code, self.reached_at_once)

        self.found = Needs(folder)
        _read_lists(self.found)
        package_files.read(self.found)
        package_files.read_locks(self.found)
        hints.read_code(self.found, {self.label(file): text for file, text in self.code.texts.items()})
        hints.read_instructions(self.found, self.script)

        self.origins = self._origins()
        self.needs = [*self._listed(), *self._from_conda()]
        self.needs += self._from_origins()
        self.needs += self._from_the_readme()
        self.needs += self._from_imports()

    def hint(self, name: str) -> Need | None:
        """Returns the releases that the project names for a package outside its lists, where the lists allow them."""
        listed = [need.specifier for need in self.needs if need.name == name]
        found: Need | None = None
        for hint in [*self.found.constraints, *self.found.hints]:
            if hint.name != name or (hint.pin and not all(hint.pin in specifier for specifier in listed)):
                continue
            if found is None:
                found = hint
            elif hint.pin and not found.pin and hint.pin in found.specifier:
                found = hint._replace(specifier=hint.specifier & found.specifier)
            elif hint.source == found.source and not (hint.pin or found.pin):
                found = found._replace(specifier=hint.specifier & found.specifier)
        return found

    def uses_torch(self) -> bool:
        return any(need.name in known.TORCH_FAMILY for need in self.needs)

    def imports_distribution(self, name: str) -> bool:
        name = known.usual_name(name)
        return any(name in (known.distribution_of(it.module), canonicalize_name(it.package)) for it in self.imports)

    def required_imports(self) -> list[Import]:
        return [it for it in self.imports if not it.guarded]

    def label(self, file: str) -> str:
        return Path(os.path.relpath(file, self.folder)).as_posix()

    def _origins(self) -> list[Origin]:
        instructed = [it for it in self.found.instructed_origins if self.imports_distribution(it.name)]
        return list({it.name: it for it in [*instructed, *self.found.origins]}.values())

    def _listed(self) -> list[Need]:
        listed = self.found.listed
        is_dump = sum(bool(need.pin) for need in listed + self.found.conda) >= _FROZEN_PINS
        return [need._replace(optional=is_dump and not self.imports_distribution(need.name)) for need in listed]

    def _from_conda(self) -> list[Need]:
        taken, others = [], []
        for need in self.found.conda:
            if known.is_known(need.name) or self.imports_distribution(need.name):
                taken.append(need._replace(optional=True))  # Conda has releases that PyPI never had.
            elif need.name not in ("python", "pip"):
                others.append(need.name)
        if others:
            source = self.found.conda[0].source.partition(":")[0]
            self.found.skip(" ".join(others), source, "conda packages that the table does not map to PyPI")
        return taken

    def _from_origins(self) -> list[Need]:
        """Returns the known packages among the git lines, for which the index's release serves until they are built."""
        origins = [it for it in self.origins if not it.is_a_folder and known.is_known(it.name)]
        return [Need(it.name, SpecifierSet(), it.source, optional=True) for it in origins]

    def _from_the_readme(self) -> list[Need]:
        """Returns what the README installs, but for the project itself and for large packages that it never imports."""
        left_out = self._names() | {canonicalize_name(self.folder.name)}
        needs = {}
        for need in self.found.instructed:
            facts = known.facts_of(need.name)
            modules = [module for module, name in known.distributions().items() if name == need.name]
            is_its_own = any(map(self._is_at_the_top, [*modules, need.name.replace("-", "_")]))
            is_an_extra = facts.is_large or facts.is_built or facts.moved or facts.dropped or facts.supplied
            if known.usual_name(need.name) in left_out or is_its_own:
                continue
            if not is_an_extra or self.imports_distribution(need.name):
                needs[known.usual_name(need.name)] = need._replace(specifier=SpecifierSet())  # `hint` has its releases.
        return list(needs.values())

    def _is_at_the_top(self, module: str) -> bool:
        return any((root / module / "__init__.py").is_file() for root in (self.folder, self.folder / "src"))

    def _from_imports(self) -> list[Need]:
        """A guarded import is optional, and installing its package would switch on what the user did not ask for."""
        listed = self._names()
        probed = {it.package for it in self.imports if it.guarded}
        needs: dict[str, Need] = {}
        for it in self.required_imports():
            name = known.distribution_of(it.module) or self.named_in_the_instructions(it.package)
            if not name or name in listed:
                continue
            facts = known.facts_of(name)
            is_too_large = (facts.is_large or facts.is_built) and not it.at_start
            if not is_too_large and not (facts.is_a_service and it.package in probed):
                needs.setdefault(name, Need(name, SpecifierSet(), f"imported by {it.place}", optional=True))
        return list(needs.values())

    def _names(self) -> set[str]:
        return {known.usual_name(need.name) for need in self.needs}

    def named_in_the_instructions(self, package: str) -> str | None:
        name = canonicalize_name(package)
        return name if name in self.found.named else None


def _read_lists(needs: Needs) -> None:
    """Reads the lists at the top, and only if there are none, those one folder down."""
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
