"""Weighs the evidence of a project's time: a best guess, and the limits within which the truth must lie."""

from __future__ import annotations

from datetime import date, timedelta
from typing import Callable, NamedTuple

from ..era import parse_era
from ..patches import known
from . import evidence
from .evidence import FIRST_DAY, Evidence, series_of, series_on
from .history import History, history_of
from .needs import Need
from .project import Project

#: People write code, and freeze other packages, beside a torch that is up to this old.
_LAG = timedelta(days=2 * 365)

#: Gives the day of each of these releases, by name. It needs the index.
ReleaseDays = Callable[["dict[str, str]"], "dict[str, date]"]


class Dated(NamedTuple):
    #: The best guess, as COMPATSHIM_ERA takes it.
    era: str
    #: The day whose releases the other packages get. It is later than the era if the code was written on an old torch.
    day: date
    reason: str
    #: The first and the last day that the evidence allows, if they have different releases of torch.
    limits: tuple[date, date] | None = None
    #: Each piece, and whether it counted.
    evidence: tuple[tuple[Evidence, bool], ...] = ()


def at(era: str, reason: str) -> Dated:
    return Dated(era, min(date.fromisoformat(parse_era(era).day), date.today()), reason)


def find_era(project: Project, release_days: ReleaseDays | None = None) -> Dated | None:
    """Returns None where nothing suggests that the project is old."""
    history = history_of(project)
    stated = evidence.stated(project)
    firm = [
        *evidence.newest_name(project, in_reach=True),
        *evidence.first_removed_name(project, on_import=True),
        *stated,
    ]
    limits, weighed = _narrowed(firm)
    pinned = None
    if release_days and not _is_one_series(limits):
        pinned = _newest_pin(project, release_days)

    loose = [_as_interval(history)] if history else []
    loose += [it for it in evidence.newest_name(project, in_reach=False) if it not in firm]
    if pinned:
        loose.append(pinned._replace(earliest=max(pinned.earliest - _LAG, FIRST_DAY)))
    limits, weighed = _narrowed([*firm, *loose])

    guess = _best_guess(project, limits, history, pinned)
    if guess is None:
        return None
    day, reason = guess
    earliest, latest = limits.earliest, limits.latest
    if history and history.last_change < earliest:  # No line was ever written for that release. Bots raise pins.
        earliest = max(_narrowed(evidence.newest_name(project, True))[0].earliest, _as_interval(history).earliest)
    is_at_a_limit = not limits.earliest <= day < limits.latest
    if _is_one_series(limits) or (is_at_a_limit and not (history and day == history.middle == limits.latest)):
        day = min(max(day, limits.earliest), limits.latest)
        reason = _what_set(weighed, day)
        found = at(f"torch-{series_on(day)}", reason)
    else:
        found = at(day.isoformat(), reason)
    days_at_work = [history.nearly_done] if history else []
    if history and pinned and pinned.earliest <= history.last_work:
        days_at_work.append(pinned.earliest)
    return found._replace(
        day=max([found.day, *days_at_work]),
        limits=None
        if series_on(earliest) == series_on(latest)
        else (earliest, min(max(latest, found.day), date.today())),
        evidence=tuple(weighed),
    )


def _narrowed(pieces: list[Evidence]) -> tuple[Evidence, list[tuple[Evidence, bool]]]:
    """Intersects the pieces in their order. One that contradicts those before it is overruled."""
    limits = Evidence(FIRST_DAY, date.today(), "")
    weighed = []
    for piece in pieces:
        counts = piece.overlaps(limits)
        weighed.append((piece, counts))
        if counts:
            limits = Evidence(max(limits.earliest, piece.earliest), min(limits.latest, piece.latest), "")
    return limits, weighed


def _best_guess(
    project: Project, limits: Evidence, history: History | None, pinned: Evidence | None
) -> tuple[date, str] | None:
    """Returns a day, which may lie outside the limits, and what it comes from."""
    guess = None
    if history:
        guess = history.middle, history.what
        if pinned and history.middle < pinned.earliest <= history.nearly_done:
            guess = pinned.earliest, pinned.what
    elif pinned and _is_mostly_pinned(project):
        guess = pinned.earliest, pinned.what
    elif limits.latest < date.today() or _is_one_series(limits):
        guess = limits.latest, ""
    for removed in evidence.first_removed_name(project, on_import=False):
        if removed.overlaps(limits) and (guess is None or removed.latest < guess[0]):
            guess = removed.latest, removed.what
    return guess


def _what_set(weighed: list[tuple[Evidence, bool]], day: date) -> str:
    """Names the first piece that leaves only this day's series, or else the first with a limit in it."""
    start, end = series_of("torch")[series_on(day)]
    counted = [piece for piece, counts in weighed if counts]
    exact = [it for it in counted if _is_one_series(it)]
    bounding = [it for it in counted if start <= it.earliest <= end or start <= it.latest <= end]
    return [*exact, *bounding, *counted][0].what


def _is_one_series(interval: Evidence) -> bool:
    return series_on(interval.earliest) == series_on(interval.latest)


def _as_interval(history: History) -> Evidence:
    earliest = max(history.begun - _LAG, FIRST_DAY) if history.begun else FIRST_DAY
    return Evidence(earliest, history.last_work, history.what)


def _newest_pin(project: Project, release_days: ReleaseDays) -> Evidence | None:
    """Returns the newest release that the lists ask for. The project is no older, but may be any time younger."""
    needs = [*project.needs, *filter(None, (project.hint(need.name) for need in project.needs))]
    pins = {need.name: need for need in needs if _lowest(need) and need.name not in known.TORCH_FAMILY}
    days = release_days({name: str(_lowest(need)) for name, need in pins.items()})
    name = max(days, key=days.__getitem__, default=None)
    if name is None or days[name] < FIRST_DAY:
        return None
    return Evidence(days[name], date.today(), f"the newest of the pins, {pins[name]} in {pins[name].source}")


def _is_mostly_pinned(project: Project) -> bool:
    """One pin among loose requirements may be years stale."""
    listed = [*project.found.listed, *project.found.conda]
    dated = [need for need in listed if _lowest(project.hint(need.name) or need)]
    return 2 * len(dated) > len(listed)


def _lowest(need: Need) -> str | None:
    return next((it.version.rstrip(".*") for it in need.specifier if it.operator in ("==", ">=", "~=")), None)
