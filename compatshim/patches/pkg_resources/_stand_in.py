"""What libraries ask of pkg_resources as they are imported, on importlib.metadata and packaging."""

from __future__ import annotations

import importlib
import os
import pkgutil
import re
import sys
from importlib import metadata
from pathlib import Path
from typing import Any, BinaryIO, Iterator

from packaging import requirements
from packaging.version import Version as parse_version

__all__ = (
    "DistributionNotFound Requirement ResolutionError VersionConflict declare_namespace get_distribution "
    "iter_entry_points parse_requirements parse_version require resource_exists resource_filename resource_isdir "
    "resource_listdir resource_stream resource_string working_set"
).split()


class ResolutionError(Exception):
    pass


class DistributionNotFound(ResolutionError):
    pass


class VersionConflict(ResolutionError):
    pass


class Requirement(requirements.Requirement):
    project_name = property(lambda self: _safe_name(self.name))
    key = property(lambda self: self.project_name.lower())
    specs = property(lambda self: [(clause.operator, clause.version) for clause in self.specifier])

    @classmethod
    def parse(cls, s: str) -> Requirement:
        return cls(s)


class Distribution:
    def __init__(self, found: Any) -> None:
        self._found, self.location = found, os.path.realpath(found.locate_file(""))
        self.project_name = _safe_name(found._path.stem.partition("-")[0])  # As its folder spells it.
        self.key = self.project_name.lower()

    version = property(lambda self: str(self._found.version))
    parsed_version = property(lambda self: parse_version(self.version))

    def __str__(self) -> str:
        return f"{self.project_name} {self.version}"


class _WorkingSet:
    @property
    def by_key(self) -> dict[str, Distribution]:
        """Give the installed distributions. An earlier folder of the path hides a later one."""
        return {it.key: it for it in map(Distribution, reversed(list(metadata.distributions())))}

    def __iter__(self) -> Iterator[Distribution]:
        return iter(self.by_key.values())


working_set = _WorkingSet()


def _safe_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9.]+", "-", name)


def parse_requirements(strs: Any) -> Iterator[Requirement]:
    """Yield the requirements in a string, a file or a list of either."""
    text = strs if isinstance(strs, str) else "\n".join(map(str, strs))
    lines = (line.partition(" #")[0].strip() for line in re.sub(r"\\\s*\n", "", text).splitlines())
    return (Requirement(line) for line in lines if line and not line.startswith("#"))


def get_distribution(dist: Any) -> Distribution:
    wanted = Requirement(str(dist))
    try:
        found = Distribution(metadata.distribution(wanted.name))
    except metadata.PackageNotFoundError:
        raise DistributionNotFound(f"The '{wanted}' distribution was not found") from None
    if not wanted.specifier.contains(found.version, prereleases=True):
        raise VersionConflict(f"{found} is installed but {wanted} is required")
    return found


def require(*wanted: Any) -> list[Distribution]:
    """Give the distributions that meet these requirements, and their own in turn."""
    found: dict[str, Distribution] = {}
    waiting = [(it, {""}) for part in wanted for it in parse_requirements(part)]
    for requirement, extras in waiting:
        if requirement.marker is None or any(requirement.marker.evaluate({"extra": it}) for it in extras):
            dist = get_distribution(requirement)
            if dist.key not in found:
                found[dist.key] = dist
                waiting += [(Requirement(it), {"", *requirement.extras}) for it in dist._found.requires or ()]
    return list(found.values())


def iter_entry_points(group: str, name: str | None = None) -> Iterator[metadata.EntryPoint]:
    """Yield objects with a `name` and a `load`. Loading does not check the distribution's pins."""
    entries = (entry for dist in working_set for entry in dist._found.entry_points)
    return (entry for entry in entries if entry.group == group and name in (None, entry.name))


def resource_filename(package_or_requirement: Any, resource_name: str) -> str:
    if isinstance(package_or_requirement, str):
        folder = os.path.dirname(getattr(importlib.import_module(package_or_requirement), "__file__", ""))
    else:
        folder = get_distribution(package_or_requirement).location
    return os.path.join(folder, *resource_name.split("/")) if resource_name else folder


def resource_exists(package_or_requirement: Any, resource_name: str) -> bool:
    return os.path.exists(resource_filename(package_or_requirement, resource_name))


def resource_isdir(package_or_requirement: Any, resource_name: str) -> bool:
    return os.path.isdir(resource_filename(package_or_requirement, resource_name))


def resource_listdir(package_or_requirement: Any, resource_name: str) -> list[str]:
    return os.listdir(resource_filename(package_or_requirement, resource_name))


def resource_stream(package_or_requirement: Any, resource_name: str) -> BinaryIO:
    return open(resource_filename(package_or_requirement, resource_name), "rb")


def resource_string(package_or_requirement: Any, resource_name: str) -> bytes:
    return Path(resource_filename(package_or_requirement, resource_name)).read_bytes()


def declare_namespace(packageName: str) -> None:
    package = sys.modules.get(packageName) or importlib.import_module(packageName)
    package.__path__ = pkgutil.extend_path(list(package.__path__), packageName)
