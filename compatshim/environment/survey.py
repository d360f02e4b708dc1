"""Sorts a project's dependencies, and theirs, into those that stay at its time and those that move forward."""

from __future__ import annotations

import tempfile
from datetime import date, timedelta
from importlib import metadata
from typing import NamedTuple, Sequence

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from ..patches import tables
from ..project import SetupError
from ..project.needs import Need, parse
from ..project.own_modules import is_standard
from .interpreter import Interpreter
from .uv import Release, Uv, all_that_can

_OLD_PYTHON = "3.7"


class Kept(NamedTuple):
    release: Release
    extras: frozenset[str]
    #: Why it is later than the project's own, if it is.
    why_later: str = ""


class Rejected(NamedTuple):
    """A release that was tried here, and does not build or import."""

    version: str
    reason: str


class Survey:
    def __init__(self, uv: Uv, python: Interpreter, day: date | None, faults: dict[str, Rejected]) -> None:
        self.uv, self.python, self.faults = uv, python, faults
        self.days = _yearly_from(day)
        #: The first need of each name, whatever became of it.
        self.needs: dict[str, Need] = {}
        self.kept: dict[str, Kept] = {}
        #: Every need of each distribution that moves, and why it moves.
        self.moving: dict[str, list[Need]] = {}
        self.why_moved: dict[str, str] = {}
        #: Why each of these is not installed.
        self.left_out: dict[str, str] = {}
        #: The top-level modules of the kept distributions.
        self.modules: dict[str, str] = {}

    def add(self, needs: Sequence[Need]) -> None:
        needs = [need for need in needs if self.applies(need, extra="")]
        while needs:
            new = self._new_among(needs)
            self._sort(new)
            needs = self._unpack([need.name for need in new if need.name in self.kept])

    def applies(self, need: Need, extra: str) -> bool:
        here = {"python_version": self.python.minor, "python_full_version": self.python.version, "extra": extra}
        return need.marker is None or need.marker.evaluate(here)

    def _new_among(self, needs: Sequence[Need]) -> list[Need]:
        new: dict[str, Need] = {}
        for need in needs:
            if need.name in self.moving:
                self.moving[need.name].append(need)
            elif first := new.get(need.name):
                specifier = first.specifier if first.pin else need.specifier & first.specifier
                winner = need if need.pin and not first.pin else first._replace(specifier=specifier)
                new[need.name] = winner._replace(extras=first.extras | need.extras)
            elif need.name not in self.needs:
                new[need.name] = need
        self.needs.update(new)
        return list(new.values())

    def _sort(self, needs: list[Need]) -> None:
        needs = [need for need in needs if not self._sorted_by_table(need)]
        latest = self.uv.newest({need.name: "" for need in needs})
        missing = [need for need in needs if need.name not in latest]
        for_older_pythons = self.uv.newest({need.name: "" for need in missing}, python_version=_OLD_PYTHON)
        for need in missing:
            if need.name in for_older_pythons:
                self.left_out[need.name] = f"it has no release for Python {self.python.minor}"
            else:
                self._cannot_be_had(need, "the index has no release of it")
        self._choose_releases([need for need in needs if need.name in latest], latest)

    def _sorted_by_table(self, need: Need) -> bool:
        name = need.name
        if reason := tables.SUPPLIED.get(name) or tables.DROPPED.get(name):
            self.left_out[name] = reason
        elif is_standard(name) and name not in tables.KNOWN_NAMES:
            self.left_out[name] = "it is part of Python"
        elif name.startswith("nvidia-") and name.rpartition("-cu")[2].isdigit():
            self.left_out[name] = tables.DROPPED["triton"]
        elif name in tables.TORCH_FAMILY:
            self._move(need, "the release to run on" if name == "torch" else "it must match torch")
        elif name in tables.MOVED:
            self._move(need, tables.MOVED[name])
        return name in self.left_out or name in self.moving

    def _move(self, need: Need, reason: str) -> None:
        self.moving[need.name], self.why_moved[need.name] = [need], reason

    def _cannot_be_had(self, need: Need, why: str) -> None:
        if not need.optional:
            raise SetupError(f"{need} ({need.source}) cannot be met on Python {self.python.minor}: {why}")
        self.left_out[need.name] = why

    def _choose_releases(self, needs: list[Need], latest: dict[str, Release]) -> None:
        pinned = [need for need in needs if need.pin and need.name not in self.faults]
        found = self.uv.newest({need.name: str(need.specifier) for need in pinned})
        # A compiled pin is moved, found or not. One that may be skipped gives way to the release of the time.
        loose = [need for need in needs if need not in pinned or (need.optional and need.name not in found)]
        for day in self.days:
            found.update(self.uv.newest({need.name: self._looser(need) for need in loose}, until=day))
            loose = [need for need in loose if need.name not in found and not latest[need.name].is_compiled]
            # Some indexes give no upload times, and then no day has any release.
            found.update(self.uv.newest({it.name: self._looser(it) for it in loose if not latest[it.name].day}))
            loose = [need for need in loose if latest[need.name].day and need.name not in found]
        for need in needs:
            self._place(need, found.get(need.name), latest[need.name])

    def _looser(self, need: Need) -> str:
        if need.name in self.faults:
            return f">{self.faults[need.name].version}"
        return "" if need.pin else str(need.specifier)

    def _place(self, need: Need, release: Release | None, latest: Release) -> None:
        name, fault = need.name, self.faults.get(need.name)
        version = release.version if release else (need.pin or "").rstrip(".*")
        move = tables.MOVES.get(name)
        if move and version and Version(version) in SpecifierSet(move.releases) and not fault:
            replacement = self.uv.newest({name: f"=={move.to}"}).get(name)
            if replacement:
                self.kept[name] = Kept(replacement, need.extras, f"{version}: {move.reason}")
                return
        if release and (release.is_pure or not (release.is_compiled or latest.is_compiled)):
            self.kept[name] = Kept(release, need.extras, f"{fault.version} {fault.reason}" if fault else "")
        elif release or (latest.is_compiled and (need.optional or not _asks_for_later_than(need, latest))):
            self._move(need, "it is compiled")
        elif fault:
            self.left_out[name] = f"{fault.version} {fault.reason}"
        else:
            self._cannot_be_had(need, f"the index has no such release (its newest is {latest.version})")

    def _unpack(self, names: list[str]) -> list[Need]:
        """Builds the kept releases, which shows that they can be built, and returns what they need in turn."""
        folder = tempfile.mkdtemp(dir=self.uv.scratch)
        while names:
            releases = [self.kept[name].release for name in names]
            failed = all_that_can(lambda some: self.uv.install(some, self.python.path, "--target", folder), releases)
            for release, reason in failed.items():
                self.faults[release.name] = Rejected(release.version, f"does not build here: {reason}")
                del self.kept[release.name]
            self._sort([self.needs[release.name] for release in failed])
            names = [release.name for release in failed if release.name in self.kept]
        return [need for it in metadata.distributions(path=[folder]) for need in self._read(it)]

    def _read(self, distribution: metadata.Distribution) -> list[Need]:
        name = canonicalize_name(distribution.metadata["Name"])
        for file in distribution.files or []:
            self.modules.setdefault(file.parts[0].partition(".")[0], name)
        texts = list(distribution.requires or [])
        if name in tables.UNDECLARED and distribution.version in SpecifierSet(tables.UNDECLARED[name][0]):
            texts.append(tables.UNDECLARED[name][1])
        needs = filter(None, (parse(text, f"needed by {name}") for text in texts))
        extras = ["", *self.kept[name].extras]
        return [need._replace(optional=True) for need in needs if any(self.applies(need, it) for it in extras)]


def _yearly_from(day: date | None) -> list[date | None]:
    """The project's day, and then later ones for what did not exist or does not work. None is today."""
    years = range((date.today() - day).days // 365 + 1) if day else ()
    return [*(day + timedelta(365 * year) for year in years if day), None]


def _asks_for_later_than(need: Need, latest: Release) -> bool:
    floors = [it.version.rstrip(".*") for it in need.specifier if it.operator in ("==", ">=", ">", "~=")]
    return any(Version(floor) > Version(latest.version) for floor in floors)
