"""Has uv resolve what the survey found: first torch, then what moves, and around those what is kept."""

from __future__ import annotations

import contextlib
from datetime import date, timedelta
from typing import NamedTuple, Sequence

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from ..patches import known
from ..project import SetupError
from .commands import Refused
from .own_wheel import OWN_REQUIREMENTS
from .survey import FROM_THE_USER, Survey, floors_of, half_yearly_from, series_of
from .uv import all_that_can

#: The last days of NumPy 1, when the whole stack had wheels for Python 3.8 to 3.12.
_EARLIEST_MOVE = date(2024, 5, 31)
#: Torch's family takes any release of these.
_NOT_TIED_TO_TORCH = {"numpy", "pillow"}


class Resolved(NamedTuple):
    versions: dict[str, str]
    #: Torch's family, and what it needs.
    torch_stack: set[str]


class _Limits(NamedTuple):
    """Specifiers for the packages that move."""

    wished: dict[str, str]
    #: What holds even where the wished ones contradict each other.
    firm: dict[str, str]
    #: These may take a release from after the moving day.
    undated: set[str]


def moving_day(survey: Survey) -> date:
    """Compiled packages move no further than they must: to the first May on which this Python had wheels."""
    first_may = date(2012 + int(survey.python.minor.partition(".")[2]), 5, 31)
    return max(_EARLIEST_MOVE, first_may, survey.days[0] or date.today())


def resolve(survey: Survey, direct: set[str]) -> Resolved:
    stack = _torch_stack(survey, survey.torch)
    moved, options = _resolve_moving(survey, stack)
    kept = {name: it.release.version for name, it in survey.kept.items() if not it.wheel_for}
    other_wheels = {name: it.release.version for name, it in survey.kept.items() if it.wheel_for}
    roots = direct | {need.name for name in other_wheels for need in survey.requires[name]}

    # Old pip installed pins that contradict each other, so the project's own win over what its packages ask for.
    fixed = {**{name: kept[name] for name in roots & kept.keys()}, **moved}
    wanted = [f"{_with_extras(survey, name)}=={version}" for name, version in fixed.items()]
    # Nor does a package's own bound bring back a release that is known to fail.
    replaced = {name: kept[name] for name in kept.keys() - fixed.keys() if survey.kept[name].why_other}
    absent = {*survey.left_out, *survey.supplied, *other_wheels, *(need.name for need in survey.to_build)}
    never = [f'{name}; sys_platform == "never"' for name in sorted(absent - fixed.keys())]
    options = [*options, "--overrides", survey.uv.file([*wanted, *_pins(replaced), *never])]
    try:
        versions = survey.uv.resolve(wanted, *options, preferred=_pins(kept), metadata=survey.known_metadata())
    except Refused as refusal:
        raise SetupError(f"the project's requirements cannot be met: {refusal}") from None
    for name in survey.choices.without:
        versions.pop(name, None)
    return Resolved({**versions, **other_wheels}, set(stack))


def _resolve_moving(survey: Survey, stack: dict[str, str]) -> tuple[dict[str, str], list[str]]:
    """Returns the releases, and uv's options under which they were found."""
    day = moving_day(survey)
    family = [f"{name}=={version}" for name, version in stack.items() if name in known.TORCH_FAMILY]
    moving = [name for name in survey.moving if name not in known.TORCH_FAMILY]
    limits = _limits(survey, moving, day, set(stack))
    undated = {*limits.undated, *stack}
    undated |= {name for name, it in survey.kept.items() if not it.release.day or it.release.day > day}
    dated = [f"--exclude-newer={day}T23:59:59Z"]
    dated += [f"--exclude-newer-package={name}={date.today() + timedelta(2)}" for name in sorted(undated)]
    # What a moved package shares with the kept ones stays at their time, wherever it fits.
    preferred = _pins({name: it.release.version for name, it in survey.kept.items()})
    for facts in known.all_facts():
        if facts.held_back and str(survey.days[0] or date.today()) < facts.held_back[1]:
            preferred.append(f"{facts.name}=={facts.held_back[0]}")

    # Where it does not fit, it still keeps to what the kept packages ask for, if it can.
    asked = [need for name in survey.kept for need in survey.requires[name] if need.applies_on(survey.python.minor)]
    shared = [str(need) for need in asked if need.name in survey.kept and not survey.kept[need.name].why_other]
    within = ["--constraints", survey.uv.file(shared)]

    def attempt(names: Sequence[str], options: list[str], specifiers: dict[str, str]) -> dict[str, str]:
        wanted = [*family, *(_with_extras(survey, name) + specifiers[name] for name in names)]
        wheels = [f"--only-binary={name}" for name in names if not known.facts_of(name).moved]
        return survey.uv.resolve(wanted, *options, *wheels, preferred=preferred, metadata=survey.known_metadata())

    def check(names: Sequence[str]) -> None:
        attempt(names, [], limits.firm)

    with contextlib.suppress(Refused):
        return attempt(moving, [*dated, *within], limits.wished), dated
    for _ in range(2):
        for options, specifiers in (dated, limits.wished), (dated, limits.firm), ([], limits.wished), ([], limits.firm):
            try:
                return attempt(moving, options, specifiers), options
            except Refused as refusal:
                reason = str(refusal)
        for name, why in all_that_can(check, moving).items():
            if survey.needs[name].source != FROM_THE_USER:
                survey.left_out[name] = f"no release that is as late as the project's installs beside this torch: {why}"
                moving.remove(name)
    raise SetupError(f"the compiled packages cannot be installed together: {reason}")


def _torch_stack(survey: Survey, torch: str | None) -> dict[str, str]:
    family = [name for name in known.TORCH_FAMILY[1:] if name in survey.moving]
    if not family and "torch" not in survey.moving:
        return {}
    torch = torch or survey.uv.resolve(["torch"], "--no-deps", "--only-binary=torch")["torch"]
    release = Version(torch)
    # torchaudio no longer names the torch that it needs.
    limits = {"torchaudio": f"<{release.major}.{release.minor + 1}"}
    try:
        wanted = [f"torch=={torch}", *(name + limits.get(name, "") for name in family)]
        stack = survey.uv.resolve(wanted, *(f"--only-binary={name}" for name in family))
    except Refused as refusal:
        raise SetupError(f"torch {torch} cannot be installed here: {refusal}") from None
    return {name: version for name, version in stack.items() if name not in _NOT_TIED_TO_TORCH}


def _limits(survey: Survey, names: list[str], day: date, stack: set[str]) -> _Limits:
    """Finds the strictest specifiers that some wheel meets, and the nearest series to the day that has one."""
    asked = {name: _specifiers(survey, name) for name in names}
    limits = _Limits({}, {name: asked[name][-1] for name in names}, set())
    for strictness in range(3):
        open_names = {name: asked[name][strictness] for name in names if name not in limits.wished}
        for name in survey.uv.newest(open_names, wheels=True):
            limits.wished[name] = open_names[name]
    for name in names:
        if name not in limits.wished and survey.needs[name].source != FROM_THE_USER:  # A pin that the index never had.
            limits.firm[name] = ""
        limits.wished.setdefault(name, limits.firm[name])

    pending = {name: limits.wished[name] for name in names if name not in stack}
    nearest = {}
    for until in half_yearly_from(day):
        for name, release in survey.uv.newest(pending, until, wheels=True).items():
            series = series_of(Version(release.version))
            nearest[name] = str(SpecifierSet(pending.pop(name)) & f"=={series}.*")
    # The first release of a series often has faults that its last one mends.
    for name, release in survey.uv.newest(nearest, wheels=True).items():
        if not release.day or release.day > day:
            limits.wished[name] = str(SpecifierSet(limits.wished[name]) & f"<={Version(release.version).public}")
            limits.undated.add(name)
    return limits


def _specifiers(survey: Survey, name: str) -> list[str]:
    """Returns three, each looser than the last: what everybody asks, the project's bounds, and no step backwards."""
    first = survey.needs[name]
    if name in survey.rejected:
        return [survey.beyond(name)] * 3
    if first.source == FROM_THE_USER:
        return [str(first.specifier)] * 3
    if known.facts_of(name).moved:
        return [OWN_REQUIREMENTS.get(name, "")] * 3
    everybody = SpecifierSet(",".join(str(need.specifier) for need in survey.moving[name]))
    floor = f">={max(floors_of(first))}" if floors_of(first) else ""
    return [str(everybody), str(survey.bounds(name) & floor), floor]


def _with_extras(survey: Survey, name: str) -> str:
    extras = survey.needs[name].extras if name in survey.needs else ()
    return f"{name}[{','.join(sorted(extras))}]" if extras else name


def _pins(versions: dict[str, str]) -> list[str]:
    return [f"{name}=={version}" for name, version in versions.items()]
