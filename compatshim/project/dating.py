"""Finds the time at which a project was written."""

from __future__ import annotations

import os
import subprocess
from datetime import date, timedelta
from pathlib import Path
from typing import Callable, NamedTuple

from packaging.version import Version

from ..environment.uv import Uv
from ..era import parse_era
from ..source import sources
from .needs import Need
from .project import Project, read_needs

_TORCH_SERIES = [f"{major}.{minor}" for major, count in ((0, 5), (1, 14), (2, 100)) for minor in range(count)]
#: Some archives give every file a day long before PyTorch, and a plain copy gives it today.
_FIRST_PLAUSIBLE_DAY, _LEAST_AGE = date(2017, 1, 1), timedelta(days=365)


class Dated(NamedTuple):
    #: As COMPATSHIM_ERA takes it.
    era: str
    day: date
    #: What it was found from.
    reason: str


def at(era: str, reason: str) -> Dated:
    return Dated(era, min(date.fromisoformat(parse_era(era).day), date.today()), reason)


def find_era(project: Project, uv: Uv) -> Dated | None:
    return _find(project.folder, project.needs, project.hints, lambda needs: _from_pins(needs, uv))


def without_the_index(folder: Path) -> Dated | None:
    """Only the index knows the days of pins other than torch's and torchvision's."""
    found = read_needs(folder)
    return _find(folder, [*found.listed, *found.conda], found.hints, lambda needs: None)


def _find(
    folder: Path, needs: list[Need], hints: list[Need], from_pins: Callable[[list[Need]], Dated | None]
) -> Dated | None:
    said = [*needs, *hints]
    torch = [need for need in said if need.name == "torch"]
    for need in torch:
        if need.pin and (pinned := _release(need.pin.rstrip(".*"), f"the torch pin, {need} in {need.source}")):
            return pinned

    committed = _last_commit(folder)
    pinned = _from_torchvision(said) or from_pins(needs)
    # Bots go on raising pins long after the code's last change.
    found = min(filter(None, [pinned, committed]), key=lambda it: it.day, default=None)
    found = found or from_pins(hints) or _last_saved(folder)
    return _within_bounds(found, torch[0]) if torch else found


def _release(version: str, reason: str) -> Dated | None:
    try:
        return at("torch-{}.{}".format(*Version(version).release, 0), reason)
    except ValueError:  # No such release is known.
        return None


def _within_bounds(found: Dated | None, torch: Need) -> Dated | None:
    allowed = [it for it in _TORCH_SERIES if any(f"{it}.{patch}" in torch.specifier for patch in range(3))]
    if not allowed:
        return found
    reason = f"the bound {torch} in {torch.source}"
    earliest, latest = _release(allowed[0], reason), _release(allowed[-1], reason)
    if latest and (not found or found.day > latest.day):
        return latest
    before = _release(_TORCH_SERIES[max(_TORCH_SERIES.index(allowed[0]) - 1, 0)], reason)
    return earliest if found and earliest and before and found.day <= before.day < earliest.day else found


def _from_torchvision(needs: list[Need]) -> Dated | None:
    for need in needs:
        if need.name == "torchvision" and need.pin:
            minor = (*Version(need.pin.rstrip(".*")).release, 0)[1]
            if minor >= 5:  # Since 0.5 and torch 1.4, their releases go in step.
                torch = f"1.{minor - 1}" if minor < 15 else f"2.{minor - 15}"
                return _release(torch, f"the pin {need} in {need.source}")
    return None


def _from_pins(needs: list[Need], uv: Uv) -> Dated | None:
    """One pin may be years stale, so beside pins the lower bounds count too."""
    if not any(need.pin for need in needs):
        return None
    pins = {need.name: need for need in needs if _earliest(need)}
    wanted = {name: f"=={_earliest(need)}" for name, need in pins.items()}
    releases = uv.newest(wanted)
    releases.update(uv.newest({name: wanted[name] for name in wanted.keys() - releases}, python_version="3.7"))
    days = [(release.day, name) for name, release in releases.items() if release.day]
    if not days:
        return None
    day, name = max(days)
    return Dated(day.isoformat(), day, f"the newest of the pins, {pins[name]} in {pins[name].source}")


def _earliest(need: Need) -> str | None:
    return need.pin or next((it.version for it in need.specifier if it.operator in (">=", "~=")), None)


def _last_commit(folder: Path) -> Dated | None:
    # A downloaded .git/config can name a program for checking signatures.
    command = ["git", "log", "-1", "--no-show-signature", "--format=%ad", "--date=short", "--", "*.py", "*.ipynb"]
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        done = subprocess.run(command, cwd=folder, env={**environment, "GIT_NO_LAZY_FETCH": "1"}, capture_output=True)
        day = date.fromisoformat(done.stdout.decode().strip())
    except (OSError, ValueError):
        return None
    return Dated(day.isoformat(), day, "the last commit that touched the code")


def _last_saved(folder: Path) -> Dated | None:
    """The files in GitHub's archives carry the day of the commit."""
    files = filter(os.path.isfile, sources.files_in([str(folder)], []))
    day = date.fromtimestamp(max(map(os.path.getmtime, files), default=0))
    if not _FIRST_PLAUSIBLE_DAY <= day <= date.today() - _LEAST_AGE:
        return None
    return Dated(day.isoformat(), day, "the day on which the code was last saved")
