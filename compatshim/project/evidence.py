"""Collects what tells the time of a project's torch. Each piece is an interval of days."""

from __future__ import annotations

import functools
import os
import re
from datetime import date, timedelta
from pathlib import Path
from typing import Iterable, Iterator, NamedTuple

from packaging.specifiers import SpecifierSet

from ..era.dates import RELEASES
from ..patches import known
from ..source.model import Use
from .needs import Need
from .project import Project

#: PyTorch's first public release.
FIRST_DAY = date(2017, 1, 18)
_BEFORE_THE_CALENDAR = {"0.1": FIRST_DAY, "0.2": date(2017, 8, 6), "0.3": date(2017, 12, 5), "0.4": date(2018, 4, 24)}
_OWN_LISTS = re.compile(
    r"(?i)(requirements\.txt|pyproject\.toml|setup\.(py|cfg)|Pipfile|pylock\.toml|\w+\.lock)(:\d+)?"
)
#: The first series of torch that had wheels for each Python.
_FIRST_ON_PYTHON = {"3.8": "1.4", "3.9": "1.7", "3.10": "1.11"}
_PYTHONS = [f"3.{minor}" for minor in range(6, 16)]


class Evidence(NamedTuple):
    earliest: date
    latest: date
    what: str

    def overlaps(self, other: Evidence) -> bool:
        return self.earliest <= other.latest and other.earliest <= self.latest


@functools.lru_cache(maxsize=None)
def series_of(package: str) -> dict[str, tuple[date, date]]:
    """Returns the first and the last day on which each series, such as 1.4, was the newest."""
    starts = dict(_BEFORE_THE_CALENDAR) if package == "torch" else {}
    for version, day in RELEASES[package]:
        starts.setdefault(".".join(version.split(".")[:2]), date.fromisoformat(day))
    ends = [day - timedelta(1) for day in list(starts.values())[1:]] + [max(date.today(), *starts.values())]
    return {series: (start, end) for (series, start), end in zip(starts.items(), ends)}


def series_on(day: date) -> str:
    return next(series for series, (start, _) in reversed(series_of("torch").items()) if start <= max(day, FIRST_DAY))


def stated(project: Project) -> list[Evidence]:
    """Returns what the project says of torch and torchvision, with its own lists first and its instructions last."""
    found = project.found
    lists = [*found.listed, *found.conda, *found.constraints]
    own = [need for need in lists if _OWN_LISTS.fullmatch(need.source) or need.source.endswith(".py")]
    evidence = []
    for needs in own, [need for need in lists if need not in own], found.hints:
        for package in "torch", "torchvision":
            here = [it for it in needs if it.name == package and any(map(it.applies_on, _PYTHONS))]
            evidence += _taken_together(list(filter(None, map(_interval_of, here))))
    return evidence


def _interval_of(need: Need) -> Evidence | None:
    days = [days for series, days in series_of(need.name).items() if _allows(need.specifier, series)]
    if not days or not need.specifier:
        return None
    return Evidence(days[0][0], days[-1][1], f"{need} in {need.source}")


def _allows(specifier: SpecifierSet, series: str) -> bool:
    named = [it.version for it in specifier if it.version.startswith(f"{series}.") and "*" not in it.version]
    versions = [*named, *(f"{series}.{patch}" for patch in range(4))]
    return any(specifier.contains(version, prereleases=True) for version in versions)


def _taken_together(pieces: list[Evidence]) -> list[Evidence]:
    """Narrows statements of one rank to the most exact. If some contradict each other, any of them may be the truth."""
    exact = [it for it in pieces if not any(_lies_inside(other, it) for other in pieces)]
    if all(one.overlaps(other) for one in exact for other in exact):
        return list({it[:2]: it for it in exact}.values())
    what = " and ".join(dict.fromkeys(it.what for it in exact))
    return [Evidence(min(it.earliest for it in exact), max(it.latest for it in exact), what)]


def _lies_inside(inner: Evidence, outer: Evidence) -> bool:
    return inner[:2] != outer[:2] and outer.earliest <= inner.earliest and inner.latest <= outer.latest


def newest_name(project: Project, in_reach: bool) -> list[Evidence]:
    """Returns the limit that the newest name or syntax sets, in the files that the main script imports or in all."""
    today, series = date.today(), series_of("torch")
    found = []
    for place, name, (not_yet, _), _ in _dated_uses(project, in_reach):
        if not_yet in series:
            found.append(Evidence(series[not_yet][1] + timedelta(1), today, f"`{name}` at {place}"))
    for python, places in project.code.new_syntax.items():
        for at in places:
            if not in_reach or os.path.realpath(at.file) in project.reached_at_once:
                what = f"syntax of Python {python} at {project.label(at.file)}:{at.line}"
                found.append(Evidence(series[_FIRST_ON_PYTHON[python]][0], today, what))
    return sorted(found, key=lambda it: it.earliest, reverse=True)[:1]


def first_removed_name(project: Project, on_import: bool) -> list[Evidence]:
    """Returns the limit that removed names set. Those in functions may be dead code, so they can be left out."""
    series = series_of("torch")
    found = []
    for place, name, (_, no_longer), use in _dated_uses(project, in_reach=on_import):
        if no_longer in series and (use.runs_on_import or not on_import):
            found.append(Evidence(FIRST_DAY, series[no_longer][0] - timedelta(1), f"`{name}` at {place}"))
    return sorted(found, key=lambda it: it.latest)[:1]


def _dated_uses(project: Project, in_reach: bool) -> Iterator[tuple[str, str, tuple[str, str], Use]]:
    table = _torch_names()
    files = {file for file in project.code.texts if not in_reach or os.path.realpath(file) in project.reached_at_once}
    for place, use in project.code.uses:
        if use.guards or not use.question.name.module.startswith("torch"):
            continue
        if place.file not in files and (in_reach or files):
            continue
        for name in _names_in(use):
            if name in table and name not in project.code.assigned:
                yield f"{project.label(place.file)}:{place.line}", name, table[name], use


def _names_in(use: Use) -> Iterable[str]:
    name = use.question.name.dotted()
    keywords = use.question.arguments.keywords if use.question.arguments else ()
    return [*(name.rsplit(".", depth)[0] for depth in range(name.count("."))), *(f"{name}({it})" for it, _ in keywords)]


@functools.lru_cache(maxsize=None)
def _torch_names() -> dict[str, tuple[str, str]]:
    """Returns, for each name, the last series that did not have it yet and the first that no longer had it."""
    text = Path(known.__file__).with_name("torch").joinpath("names.txt").read_text(encoding="ascii")
    table = {}
    for section in text.split("\n[")[1:]:
        heading, *paragraphs = section.replace("\n  ", " ").splitlines()
        not_yet, no_longer = heading.rstrip("]").split()
        for module, *names in map(str.split, paragraphs):
            table.update({f"{module}.{name}": (not_yet, no_longer) for name in names})
    return table
