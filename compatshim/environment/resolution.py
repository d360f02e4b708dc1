"""Has uv resolve what the survey found: first torch, then what moves, and around those what is kept."""

from __future__ import annotations

from datetime import date, timedelta
from typing import Iterable, NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from ..patches import tables
from ..project import SetupError
from ..project.needs import Need
from .survey import Survey
from .uv import Refused

#: The last days of NumPy 1, when the whole stack had wheels for Python 3.8 to 3.12.
_EARLIEST_MOVE = date(2024, 5, 31)
#: Torch's family takes any release of these.
_NOT_TIED_TO_TORCH = {"numpy", "pillow"}


class Resolved(NamedTuple):
    versions: dict[str, str]
    #: Torch's family, and what it needs.
    torch_stack: set[str]


def moving_day(survey: Survey) -> date:
    """Compiled packages move no further than they must: to the first May on which this Python had wheels."""
    first_may = date(2012 + int(survey.python.minor.partition(".")[2]), 5, 31)
    return max(_EARLIEST_MOVE, first_may, survey.days[0] or date.today())


def resolve(survey: Survey, direct: set[str], torch: str | None) -> Resolved:
    day = moving_day(survey)
    stack = _torch_stack(survey, torch)
    family = [f"{name}=={version}" for name, version in stack.items() if name in tables.TORCH_FAMILY]
    moving = [name for name in survey.moving if name not in tables.TORCH_FAMILY]
    bounds, undated = _bounds(survey, moving, day)
    undated |= {*stack, *(name for name, it in survey.kept.items() if not it.release.day or it.release.day > day)}
    dated = [f"--exclude-newer={day}T23:59:59Z"]
    dated += [f"--exclude-newer-package={name}={date.today() + timedelta(2)}" for name in sorted(undated)]
    wheels = [f"--only-binary={name}" for name in moving if name not in tables.MOVED]
    kept = {name: it.release.version for name, it in survey.kept.items()}

    def resolve_moving(options: list[str], bounds: dict[str, str]) -> dict[str, str]:
        wanted = [*family, *(_with_extras(survey, name) + bounds.get(name, "") for name in moving)]
        preferred = _pins({name: kept[name] for name in kept if name in direct or name in tables.MOVES})
        preferred += [pin for pin, before in tables.HELD_BACK.items() if str(survey.days[0] or day) < before]
        return survey.uv.resolve(wanted, *options, *wheels, preferred=preferred)

    for options, limits in (dated, bounds), (dated, {}), ([], bounds), ([], {}):
        try:
            moved = resolve_moving(options, limits)
            break
        except Refused as refusal:
            reason = str(refusal)
    else:
        raise SetupError(f"the compiled packages cannot be installed together: {reason}")

    # Old pip installed pins that contradict each other, so the project's own win over what its packages ask for.
    fixed = {**{name: kept[name] for name in direct & kept.keys()}, **moved}
    wanted = [f"{_with_extras(survey, name)}=={version}" for name, version in fixed.items()]
    never = [f'{name}; sys_platform == "never"' for name in {*survey.left_out, *tables.RENAMED} - fixed.keys()]
    wanted_too = [need.name for need in survey.needs.values() if need.alias and need.name in kept]
    overrides = survey.uv.file([*wanted, *sorted(never)])
    try:
        versions = survey.uv.resolve([*wanted, *wanted_too], *options, "--overrides", overrides, preferred=_pins(kept))
    except Refused as refusal:
        raise SetupError(f"the project's requirements cannot be met: {refusal}") from None
    return Resolved(versions, set(stack))


def _torch_stack(survey: Survey, torch: str | None) -> dict[str, str]:
    family = [name for name in tables.TORCH_FAMILY[1:] if name in survey.moving]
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


def _bounds(survey: Survey, names: list[str], day: date) -> tuple[dict[str, str], set[str]]:
    """The specifiers that some wheel meets, and the names that need a wheel from after the day.

    Those take the first half-year's release that has one, not the newest.
    """
    asked = {name: _combined(survey.moving[name], name) for name in names}
    asked.update({name: f">{survey.faults[name].version}" for name in names if name in survey.faults})
    bounds: dict[str, str] = {}
    undated: set[str] = set()
    can_be_met = survey.uv.newest(asked, wheels=True)
    pending = {name: asked[name] if name in can_be_met else "" for name in names}
    for until in [*(day + timedelta(days) for days in range(0, (date.today() - day).days + 1, 183)), None]:
        for name, release in survey.uv.newest(pending, until, wheels=True).items():
            bounds[name] = pending.pop(name)
            if until != day:
                bounds[name] = str(SpecifierSet(f"{bounds[name]},<={Version(release.version).public}"))
                undated.add(name)
    return bounds, undated


def _combined(needs: Iterable[Need], name: str) -> str:
    if name in tables.MOVED:
        return tables.OWN_REQUIREMENTS.get(name, "")
    return str(SpecifierSet(",".join(str(need.specifier) for need in needs)))


def _with_extras(survey: Survey, name: str) -> str:
    extras = survey.needs[name].extras if name in survey.needs else ()
    return f"{name}[{','.join(sorted(extras))}]" if extras else name


def _pins(versions: dict[str, str]) -> list[str]:
    return [f"{name}=={version}" for name, version in versions.items()]
