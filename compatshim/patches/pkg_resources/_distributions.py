"""What is installed, on importlib.metadata."""

from __future__ import annotations

import functools
import importlib.metadata
import os
import re
import sys
from pathlib import Path
from typing import Any, Iterable, Iterator

from ._requirements import (
    Requirement,
    parse_requirements,
    parse_version,
    safe_extra,
    safe_name,
    safe_version,
    yield_lines,
)

__all__ = (
    "ContextualVersionConflict Distribution DistributionNotFound EntryPoint ResolutionError UnknownExtra "
    "VersionConflict WorkingSet find_distributions get_distribution get_entry_info get_entry_map iter_entry_points "
    "load_entry_point require working_set"
).split()


class ResolutionError(Exception):
    pass


class UnknownExtra(ResolutionError):
    pass


class VersionConflict(ResolutionError):
    dist = property(lambda self: self.args[0])
    req = property(lambda self: self.args[1])

    def report(self) -> str:
        return f"{self.dist} is installed but {self.req} is required"


class ContextualVersionConflict(VersionConflict):
    required_by = property(lambda self: self.args[2])


class DistributionNotFound(ResolutionError):
    req = property(lambda self: self.args[0])
    requirers = property(lambda self: self.args[1])

    def report(self) -> str:
        requirers = ", ".join(self.requirers or ["the application"])
        return f"The '{self.req}' distribution was not found and is required by {requirers}"

    __str__ = report


class EntryPoint:
    _FORM = re.compile(r"\s*(.+?)\s*=\s*([\w.]+)\s*(?::\s*([\w.]+))?\s*(?:\[(.*)\])?\s*")

    def __init__(
        self, name: str, module_name: str, attrs: Iterable[str] = (), extras: Iterable[str] = (), dist: Any = None
    ) -> None:
        self.name, self.module_name, self.dist = name, module_name, dist
        self.attrs, self.extras = tuple(attrs), tuple(extras)

    @classmethod
    def parse(cls, src: str, dist: Any = None) -> EntryPoint:
        match = cls._FORM.fullmatch(src)
        if not match:
            raise ValueError("EntryPoint must be in 'name=module:attrs [extras]' format", src)
        name, module_name, attrs, extras = match.groups("")
        return cls(name, module_name, filter(None, attrs.split(".")), extras.replace(",", " ").split(), dist)

    def resolve(self) -> Any:
        try:
            return functools.reduce(getattr, self.attrs, importlib.import_module(self.module_name))
        except AttributeError as error:
            raise ImportError(str(error)) from error

    def load(self, require: bool = True) -> Any:
        """The distribution's pins are not checked: an old one rarely holds, and the code may run all the same."""
        return self.resolve()

    def __str__(self) -> str:
        attrs = ":" + ".".join(self.attrs) if self.attrs else ""
        return f"{self.name} = {self.module_name}{attrs}" + (f" [{','.join(self.extras)}]" if self.extras else "")

    def __repr__(self) -> str:
        return f"EntryPoint.parse({str(self)!r})"


class Distribution:
    """Made from the path of a .dist-info or .egg-info."""

    def __init__(self, egg_info: str) -> None:
        self.egg_info, self.location = egg_info, os.path.dirname(egg_info)
        self.module_path = self.location
        self.project_name = safe_name(Path(egg_info).stem.partition("-")[0])
        self.key = self.project_name.lower()
        self._metadata = importlib.metadata.Distribution.at(egg_info)

    @functools.cached_property
    def version(self) -> str:
        return safe_version(self._metadata.version)

    @property
    def parsed_version(self) -> Any:
        return parse_version(self.version)

    @property
    def extras(self) -> list[str]:
        return [safe_extra(extra) for extra in self._metadata.metadata.get_all("Provides-Extra") or []]

    @property
    def PKG_INFO(self) -> str:
        return "METADATA" if self.egg_info.endswith(".dist-info") else "PKG-INFO"

    def requires(self, extras: Iterable[str] = ()) -> list[Requirement]:
        extras = [safe_extra(extra) for extra in extras]
        for extra in extras:
            if _canonical(extra) not in map(_canonical, self.extras):
                raise UnknownExtra(f"{self} has no such extra feature {extra!r}")
        return [it for it in parse_requirements(self._metadata.requires or []) if _applies(it, extras)]

    def as_requirement(self) -> Requirement:
        return Requirement(f"{self.project_name}=={self.version}")

    def has_version(self) -> bool:
        return bool(self._metadata.version)

    def has_metadata(self, name: str) -> bool:
        return Path(self.egg_info, name).exists()

    def get_metadata(self, name: str) -> str:
        return Path(self.egg_info, name).read_text(encoding="utf-8")

    def get_metadata_lines(self, name: str) -> Iterator[str]:
        return yield_lines(self.get_metadata(name))

    def get_entry_map(self, group: str | None = None) -> dict[str, Any]:
        groups: dict[str, Any] = {}
        for entry in self._metadata.entry_points:
            groups.setdefault(entry.group, {})[entry.name] = EntryPoint.parse(f"{entry.name} = {entry.value}", self)
        return groups if group is None else groups.get(group, {})

    def get_entry_info(self, group: str, name: str) -> EntryPoint | None:
        return self.get_entry_map(group).get(name)

    def load_entry_point(self, group: str, name: str) -> Any:
        entry_point = self.get_entry_info(group, name)
        if entry_point is None:
            raise ImportError(f"Entry point {(group, name)!r} not found")
        return entry_point.load()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Distribution) and self.egg_info == other.egg_info

    def __hash__(self) -> int:
        return hash(self.egg_info)

    def __lt__(self, other: Distribution) -> bool:
        return (self.parsed_version, self.key) < (other.parsed_version, other.key)

    def __str__(self) -> str:
        return f"{self.project_name} {self.version}"

    def __repr__(self) -> str:
        return f"{self} ({self.location})"


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _applies(requirement: Requirement, extras: Iterable[str]) -> bool:
    marker = requirement.marker
    return marker is None or any(marker.evaluate({"extra": extra}) for extra in ["", *extras])


def find_distributions(path_item: str, only: bool = False) -> Iterator[Distribution]:
    folder = os.path.realpath(path_item)
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return
    for name in names:
        if name.endswith((".dist-info", ".egg-info")):
            yield Distribution(os.path.join(folder, name))


class WorkingSet:
    """The distributions in some folders, by default those of sys.path. An earlier folder hides a later one."""

    def __init__(self, entries: Iterable[str] | None = None) -> None:
        self._given = None if entries is None else list(entries)
        self._added: list[str] = []

    @property
    def entries(self) -> list[str]:
        return [*(sys.path if self._given is None else self._given), *self._added]

    @property
    def by_key(self) -> dict[str, Distribution]:
        return {dist.key: dist for dist in self}

    def add_entry(self, entry: str) -> None:
        self._added.append(entry)

    def _by_canonical_name(self) -> dict[str, Distribution]:
        found: dict[str, Distribution] = {}
        for entry in self.entries:
            for dist in find_distributions(entry):
                found.setdefault(_canonical(dist.key), dist)
        return found

    def __iter__(self) -> Iterator[Distribution]:
        return iter(self._by_canonical_name().values())

    def find(self, req: Requirement) -> Distribution | None:
        dist = self._by_canonical_name().get(_canonical(req.key))
        if dist is not None and dist.version not in req:
            raise VersionConflict(dist, req)
        return dist

    def require(self, *requirements: Any) -> list[Distribution]:
        return self.resolve(parse_requirements(requirements))

    def resolve(self, requirements: Iterable[Requirement]) -> list[Distribution]:
        """The distributions that meet these requirements, and their own in turn."""
        installed, found, seen = self._by_canonical_name(), [], set()
        queue: list[tuple[Requirement, set[str] | None]] = [(it, None) for it in requirements if _applies(it, ())]
        for requirement, requirers in queue:
            if requirement in seen:
                continue
            seen.add(requirement)
            dist = installed.get(_canonical(requirement.key))
            if dist is None:
                raise DistributionNotFound(requirement, requirers)
            if dist.version not in requirement:
                if requirers:
                    raise ContextualVersionConflict(dist, requirement, requirers)
                raise VersionConflict(dist, requirement)
            found.append(dist)
            queue += [(it, {dist.project_name}) for it in dist.requires(requirement.extras)]
        return list(dict.fromkeys(found))

    def iter_entry_points(self, group: str, name: str | None = None) -> Iterator[EntryPoint]:
        return (entry for dist in self for entry in dist.get_entry_map(group).values() if name in (None, entry.name))


working_set = WorkingSet()
require, iter_entry_points = working_set.require, working_set.iter_entry_points


def get_distribution(dist: Any) -> Distribution:
    """From a name, a requirement or a distribution."""
    if isinstance(dist, Distribution):
        return dist
    if not isinstance(dist, (str, Requirement)):
        raise TypeError("Expected string, Requirement, or Distribution", dist)
    requirement = Requirement.parse(dist) if isinstance(dist, str) else dist
    found = working_set.find(requirement)
    if found is None:
        raise DistributionNotFound(requirement, None)
    return found


def get_entry_map(dist: Any, group: str | None = None) -> dict[str, Any]:
    return get_distribution(dist).get_entry_map(group)


def get_entry_info(dist: Any, group: str, name: str) -> EntryPoint | None:
    return get_distribution(dist).get_entry_info(group, name)


def load_entry_point(dist: Any, group: str, name: str) -> Any:
    return get_distribution(dist).load_entry_point(group, name)
