"""Sorts a project's dependencies, and theirs, into those that stay at its time and those that move forward."""

from __future__ import annotations

import tempfile
from datetime import date, timedelta
from importlib import metadata
from typing import Any, NamedTuple, Sequence

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from ..diagnose import causes
from ..patches import known
from ..project import SetupError
from ..project.needs import Need, parse
from ..project.own_modules import is_standard
from ..project.project import Project
from .choices import Choices, Rejected
from .commands import Refused
from .interpreter import Interpreter
from .uv import Release, Uv, all_that_can

HALF_A_YEAR = timedelta(days=183)
#: Releases that are older still seldom import on today's Python.
_MOST_BEFORE_THE_DAY = timedelta(days=2 * 365)
#: The source of the needs that --with names. Nothing overrules them.
FROM_THE_USER = "--with"
_OLD_PYTHONS = ("3.7", "3.8", "3.10")
#: For building a pure-Python release from its source. Some old setup.py never ends on a new Python.
_UNPACKING_SECONDS = 100
#: The same, where torch or Cython has to be fetched and imported first.
_SECONDS_WITH_TOOLS = 900


class Kept(NamedTuple):
    release: Release
    extras: frozenset[str]
    #: Why it is another release than the project's own, if it is.
    why_other: str = ""
    #: The Python whose wheel is installed, if this one has none.
    wheel_for: str = ""


class Survey:
    def __init__(
        self, uv: Uv, python: Interpreter, project: Project, day: date | None, choices: Choices, torch: str | None
    ) -> None:
        self.torch = torch
        self.uv, self.python, self.project, self.choices = uv, python, project, choices
        self.rejected = dict(choices.rejected)
        self.days = half_yearly_from(day)
        #: The first need of each name, whatever became of it.
        self.needs: dict[str, Need] = {}
        self.kept: dict[str, Kept] = {}
        #: Every need of each distribution that moves, and why it moves.
        self.moving: dict[str, list[Need]] = {}
        self.why_moved: dict[str, str] = {}
        #: Why each of these is not installed, or has a stand-in.
        self.left_out: dict[str, str] = {}
        self.supplied: dict[str, str] = {}
        #: Those that are compiled against the new torch.
        self.to_build: list[Need] = []
        #: The top-level modules of the kept distributions, and all that each asks for.
        self.modules: dict[str, str] = {}
        self.requires: dict[str, list[Need]] = {}
        self.lacks_dates = False
        #: For a dependency of kept releases, the day of the latest one that asks for it.
        self._asked_on: dict[str, date] = {}

    def add(self, needs: Sequence[Need]) -> None:
        while needs:
            new = self._new_among(needs)
            self._sort(new)
            needs = self._unpack([need.name for need in new if need.name in self.kept])

    def bounds(self, name: str) -> SpecifierSet:
        """Returns the project's bounds, which no move passes. Its pins are none, unless its code asserts them."""
        own = [need for need in self.project.needs if need.name == name]
        own += [need for need in self.project.found.constraints if need.name == name]
        if self.needs[name].source == FROM_THE_USER:
            return self.needs[name].specifier
        found = SpecifierSet()
        for need in own:
            if need.applies_on(self.python.minor) and (not need.pin or need.source.endswith(".py")):
                found &= need.specifier
        return found

    def beyond(self, name: str) -> str:
        """Returns a specifier for the releases that are left to try, once one has been rejected."""
        version, _, later = self.rejected[name]
        return str(self.bounds(name) & (f">{Version(version).public}" if later else f"<{series_of(Version(version))}"))

    def known_metadata(self) -> list[dict[str, Any]]:
        """Returns what the kept releases ask for, with today's names and in the forms that uv takes."""
        entries = []
        for name, kept in self.kept.items():
            lines = [_as_a_line(need) for need in self.requires[name]]
            extras = {word for line in lines for word in line.split('"')[1::2] if "extra ==" in line and word.isalnum()}
            entry = {"name": name, "version": kept.release.version}
            entries.append({**entry, "requires-dist": lines, "provides-extras": sorted({*extras, *kept.extras})})
        return entries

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
        new = {name: self._with_hint(need) for name, need in new.items()}
        self.needs.update(new)
        return list(new.values())

    def _with_hint(self, need: Need) -> Need:
        hint = self.project.hint(need.name)
        if not hint or need.pin or need.source == FROM_THE_USER or (hint.pin and hint.pin not in need.specifier):
            return need
        return hint._replace(
            specifier=hint.specifier & need.specifier, extras=need.extras, alias=need.alias or hint.alias
        )

    def _sort(self, needs: list[Need]) -> None:
        needs = [need for need in needs if not self._sorted_by_the_facts(need)]
        latest = self.uv.newest({need.name: "" for need in needs})
        self.lacks_dates |= any(release.day is None for release in latest.values())
        missing = [need for need in needs if need.name not in latest]
        for_older_pythons = self.uv.newest({need.name: "" for need in missing}, python_version=_OLD_PYTHONS[0])
        for need in missing:
            if need.name in for_older_pythons:
                self.left_out[need.name] = f"it has no release for Python {self.python.minor}"
            else:
                self._cannot_be_had(need, "the index has no release of it")
        self._choose_releases([need for need in needs if need.name in latest], latest)

    def _sorted_by_the_facts(self, need: Need) -> bool:
        name, facts = need.name, known.facts_of(need.name)
        if name in self.choices.without:
            self.left_out[name] = "left out by --without"
        elif name in known.TORCH_FAMILY:
            self._move(need, "the release to run on" if name == "torch" else "it must match torch")
        elif facts.is_built:
            self.to_build.append(need)
        elif facts.runs_on_any_python and self._keep_an_old_wheel(need):
            pass
        elif need.source == FROM_THE_USER:
            return False
        elif facts.supplied and _lies_within(need, facts.supplied_releases):
            self.supplied[name] = facts.supplied
            if facts.stand_in_needs and facts.stand_in_needs not in self.needs:
                self.add([Need(facts.stand_in_needs, SpecifierSet(), f"needed by the stand-in for {name}")])
        elif facts.dropped:
            self.left_out[name] = facts.dropped
        elif is_standard(name) and not known.is_known(name):
            self.left_out[name] = "it is part of Python"
        elif name.startswith("nvidia-") and name.rpartition("-cu")[2].isdigit():
            self.left_out[name] = known.facts_of("triton").dropped
        elif facts.moved:
            self._move(need, facts.moved)
        else:
            return False
        return True

    def _keep_an_old_wheel(self, need: Need) -> bool:
        specifier = self.beyond(need.name) if need.name in self.rejected else str(need.specifier)
        for day in [None] if need.pin and need.name not in self.rejected else self.days:
            found = []
            for python in [self.python.minor, *_OLD_PYTHONS]:
                releases = self.uv.newest({need.name: specifier}, day, wheels=True, python_version=python)
                found += [(release, python) for release in releases.values()]
            if found:
                release, python = max(found, key=lambda it: Version(it[0].version))
                wheel_for = "" if python == self.python.minor else python
                self.kept[need.name] = Kept(release, need.extras, self._why_rejected(need.name), wheel_for)
                return True
        return False

    def _move(self, need: Need, reason: str) -> None:
        self.moving[need.name], self.why_moved[need.name] = [need], reason

    def _cannot_be_had(self, need: Need, why: str) -> None:
        if not need.optional:
            raise SetupError(
                f"{need} ({need.source}) cannot be met on Python {self.python.minor}: {why}. "
                f"Name another release with --with, or leave it out with --without {need.name}"
            )
        self.left_out[need.name] = why

    def _choose_releases(self, needs: list[Need], latest: dict[str, Release]) -> None:
        pinned = [need for need in needs if need.pin and need.name not in self.rejected]
        found = self.uv.newest({need.name: str(need.specifier) for need in pinned})
        # A compiled pin is moved, found or not. One that may be skipped gives way to the release of the time.
        loose = [need for need in needs if need not in pinned or (need.optional and need.name not in found)]
        # Some indexes give no upload times, and then no day has any release. What the user names is of today.
        undated = [need for need in loose if not latest[need.name].day or need.source == FROM_THE_USER]
        found.update(self.uv.newest({need.name: self._looser(need) for need in undated}))
        loose = [need for need in loose if need not in undated]
        for start in {self._day_for(need) for need in loose}:
            waiting = [need for need in loose if self._day_for(need) == start]
            for day in half_yearly_from(start):
                found.update(self.uv.newest({need.name: self._looser(need) for need in waiting}, until=day))
                if day == start:
                    found.update(self._at_their_lower_bounds([need for need in waiting if need.name not in found]))
                waiting = [need for need in waiting if need.name not in found and not latest[need.name].is_compiled]
        for need in needs:
            self._place(need, found.get(need.name), latest[need.name])

    def _at_their_lower_bounds(self, needs: list[Need]) -> dict[str, Release]:
        """Where a lower bound is later than the project's day, its own series is the nearest."""
        needs = [need for need in needs if floors_of(need) and not need.pin and need.name not in self.rejected]
        return self.uv.newest({it.name: str(it.specifier & f"=={series_of(max(floors_of(it)))}.*") for it in needs})

    def _day_for(self, need: Need) -> date | None:
        """A package's own dependencies are those of its release, if that is before the project's day.

        Later ones can change its results in silence: beside fsspec 2023.9, datasets 2.12 reads every row twice.
        """
        day, asked_on = self.days[0], self._asked_on.get(need.name)
        if not asked_on or need.name in self.rejected:
            return day
        return min(day, max(asked_on, day - _MOST_BEFORE_THE_DAY)) if day else asked_on

    def _looser(self, need: Need) -> str:
        if need.name in self.rejected:
            return self.beyond(need.name)
        return str(self.bounds(need.name) if need.pin else need.specifier)

    def _place(self, need: Need, release: Release | None, latest: Release) -> None:
        name = need.name
        if replacement := self._replacement(need, release.version if release else need.pin):
            self.kept[name] = replacement
        elif release and (release.is_pure or not (release.is_compiled or latest.is_compiled)):
            self.kept[name] = Kept(release, need.extras, self._why_rejected(name))
        elif release or (latest.is_compiled and (need.optional or not _asks_for_later_than(need, latest))):
            self._move(need, "it is compiled")
        elif name in self.rejected:
            self.left_out[name] = f"{self._why_rejected(name)}; no other release lies within the project's bounds"
        else:
            self._cannot_be_had(need, f"the index has no such release (its newest is {latest.version})")

    def _replacement(self, need: Need, version: str | None) -> Kept | None:
        name, known_to_fail = need.name, known.facts_of(need.name).replacement
        if not known_to_fail or not version or name in self.rejected or need.source == FROM_THE_USER:
            return None
        is_spared = Version(self.python.minor) < Version(known_to_fail.from_python)
        if is_spared or Version(version) not in SpecifierSet(known_to_fail.releases):
            return None
        ceilings = [str(it) for it in self.bounds(name) if not it.operator.startswith(">")]
        release = self.uv.newest({name: ",".join([f"=={known_to_fail.to}", *ceilings])}).get(name)
        return Kept(release, need.extras, f"{version}: {known_to_fail.reason}") if release else None

    def _why_rejected(self, name: str) -> str:
        return "{} {}".format(*self.rejected[name]) if name in self.rejected else ""

    def _unpack(self, names: list[str]) -> list[Need]:
        """Builds the kept releases, which shows that they can be built, and returns what they need in turn."""
        folder = tempfile.mkdtemp(dir=self.uv.scratch)

        while names:
            wheels = [name for name in names if self.kept[name].release.is_pure]
            failed = all_that_can(lambda some: self._install(some, folder), wheels)
            for name in set(names) - set(wheels):  # One by one, so that each has a limit of its own.
                if reason := self._why_it_does_not_build(name, folder):
                    failed[name] = reason
            for name, reason in failed.items():
                self.rejected[name] = Rejected(self.kept.pop(name).release.version, f"does not build here: {reason}")
            self._sort([self.needs[name] for name in failed])
            names = [name for name in failed if name in self.kept]
        return [need for it in metadata.distributions(path=[folder]) for need in self._read(it)]

    def _why_it_does_not_build(self, name: str, folder: str) -> str:
        release = str(self.kept[name].release)
        with_torch = [f"torch=={self.torch}" if self.torch else "torch", "numpy", "cython"]
        if known.facts_of(name).unpacks_with_torch:
            self.uv.build_needs[name] = with_torch
        while release not in self.uv.unbuildable:
            try:
                self._install([name], folder)
                return ""
            except Refused as refusal:
                missing = causes.Failure(refusal.log).missing_module
                needs = self.uv.build_needs.get(name, [])
                lacking = with_torch if missing == "torch" else list(filter(None, [known.distribution_of(missing)]))
                if set(lacking) - {*needs, name, "setuptools"}:
                    self.uv.build_needs[name] = [*needs, *lacking]
                else:
                    self.uv.unbuildable[release] = str(refusal)
                    self.uv.build_needs.pop(name, None)
        return self.uv.unbuildable[release]

    def _install(self, names: Sequence[str], folder: str) -> None:
        first = self.kept[names[0]]
        options = ["--python-version", first.wheel_for] if first.wheel_for else []
        doing, seconds = "downloading", None
        if not (first.release.is_pure or first.release.is_compiled):
            doing = f"building {first.release}"
            seconds = _SECONDS_WITH_TOOLS if names[0] in self.uv.build_needs else _UNPACKING_SECONDS
        versions = {name: self.kept[name].release.version for name in names}
        self.uv.install(versions, self.python.path, "--target", folder, *options, doing=doing, seconds=seconds)

    def _read(self, distribution: metadata.Distribution) -> list[Need]:
        name = canonicalize_name(distribution.metadata["Name"])
        for file in distribution.files or []:
            self.modules.setdefault(file.parts[0].partition(".")[0], name)
        texts = list(distribution.requires or [])
        undeclared = known.facts_of(name).undeclared
        if undeclared and distribution.version in SpecifierSet(undeclared[0]):
            texts.append(undeclared[1])
        self.requires[name] = list(filter(None, (parse(text, f"needed by {name}") for text in texts)))
        extras = ["", *self.kept[name].extras]
        needs = [it for it in self.requires[name] if any(it.applies_on(self.python.minor, extra) for extra in extras)]
        released = self.kept[name].release.day
        for need in needs if released else ():
            self._asked_on[need.name] = max(self._asked_on.get(need.name, date.min), released or date.min)
        return [need._replace(optional=True) for need in needs]


def half_yearly_from(day: date | None) -> list[date | None]:
    """Returns the day, and then later ones for what did not exist or does not work. None is today."""
    if day is None:
        return [None]
    return [*(day + HALF_A_YEAR * step for step in range((date.today() - day) // HALF_A_YEAR + 1)), None]


def _as_a_line(need: Need) -> str:
    extras = f"[{','.join(sorted(need.extras))}]" if need.extras else ""
    return f"{need.name}{extras}{need.specifier}" + (f"; {need.marker}" if need.marker else "")


def _lies_within(need: Need, releases: str) -> bool:
    """Tells whether the need asks for releases in a range that has only an upper end, or no end at all."""
    if not releases or SpecifierSet(releases) == SpecifierSet(
        ",".join(str(it) for it in need.specifier if it.operator == "<")
    ):
        return True
    ends = [it.version.rstrip(".*") for it in need.specifier if it.operator in ("==", "~=", "<=", "<")]
    return any(end in SpecifierSet(releases) for end in ends)


def _asks_for_later_than(need: Need, latest: Release) -> bool:
    return any(floor > Version(latest.version) for floor in floors_of(need))


def series_of(version: Version) -> str:
    return f"{version.major}.{version.minor}"


def floors_of(need: Need) -> list[Version]:
    return [Version(it.version.rstrip(".*")) for it in need.specifier if it.operator in ("==", ">=", ">", "~=")]
