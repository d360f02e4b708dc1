"""Decides what becomes of each of a project's dependencies."""

from __future__ import annotations

from datetime import date, timedelta
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from ..era import parse_era
from ..patches import known
from ..project.imports import Import
from ..project.needs import Need, Origin, from_git_line, parse, without_passwords
from ..project.own_builds import OwnBuilds, own_builds
from ..project.project import Project
from . import resolution
from .choices import Choices
from .interpreter import Interpreter
from .own_wheel import OWN_REQUIREMENTS
from .survey import FROM_THE_USER, Survey
from .uv import Uv

#: A release that is later than this after the project's day expects a later torch, and is not given the era's.
_STILL_OF_THE_ERA = timedelta(days=730)
_NO_DATES = (
    "The index gives no upload times, so packages without a pin get their newest release, not that of the project's "
    "time. Use an index that has them, or name releases with --with."
)


class Decision(NamedTuple):
    name: str
    #: "kept", "moved", "built", "supplied" or "dropped".
    action: str
    #: What the project asked for, such as "==1.4.0".
    asked: str
    version: str | None
    reason: str
    source: str


class Plan(NamedTuple):
    #: Everything that is installed from the index, but for compatshim.
    versions: dict[str, str]
    #: The distributions that are old code.
    old: list[str]
    #: For those that have no wheel for this Python, the Python whose wheel is taken.
    wheels_for: dict[str, str]
    #: What --build compiles against the new torch. An origin without a location is the index's release `revision`.
    origins: list[Origin]
    own_builds: OwnBuilds
    decisions: tuple[Decision, ...] = ()
    #: Imports that nothing is known to provide.
    unknown: tuple[Import, ...] = ()
    warnings: tuple[str, ...] = ()


class Planner:
    def __init__(self, project: Project, uv: Uv, python: Interpreter, torch: str | None, day: date | None) -> None:
        self.project, self.uv, self.python, self.torch, self.day = project, uv, python, torch, day
        self.own_builds = own_builds(project)

    def plan(self, choices: Choices) -> Plan:
        survey = Survey(self.uv, self.python, self.project, self.day, choices, self.torch)
        needs = self._needs(choices)
        own = [Need(name, SpecifierSet(), "needed by compatshim") for name in OWN_REQUIREMENTS]
        survey.add([*needs, *own])
        direct = {need.name for need in needs}
        versions, torch_stack = resolution.resolve(survey, direct)
        origins = self._origins(survey, versions)

        listed = {
            *direct,
            *survey.left_out,
            *survey.supplied,
            *(name for name, it in survey.kept.items() if it.why_other),
        }
        decisions = {name: self._decide(survey, name, versions.get(name)) for name in survey.needs if name in listed}
        for origin in origins:
            name = known.facts_of(origin.name).name
            decisions[name] = _with_its_origin(origin, decisions.get(name), choices.build)
        unused = [Decision(it.text, "dropped", "", None, it.reason, "") for it in self.project.found.unused]
        provided = {*map(known.usual_name, versions), *survey.supplied, *(it.name for it in origins if choices.build)}
        return Plan(
            versions,
            old=sorted(
                name for name in survey.kept if name not in torch_stack and self._is_old(survey, name, versions)
            ),
            wheels_for={name: it.wheel_for for name, it in survey.kept.items() if it.wheel_for},
            origins=origins,
            own_builds=self.own_builds,
            decisions=(*decisions.values(), *unused),
            unknown=tuple(it for it in self.project.required_imports() if not _is_provided(it, provided, survey)),
            warnings=(_NO_DATES,) if survey.lacks_dates and self.day else (),
        )

    def _needs(self, choices: Choices) -> list[Need]:
        """Returns the user's needs, what running has shown and the project's own, each overruling those after it."""
        added = list(filter(None, (parse(text, FROM_THE_USER) for text in choices.added)))
        learned = [parse(text, reason) for text, reason in choices.learned.items()]
        needs = [*added]
        for need in filter(None, learned):
            is_listed = any(it.name == need.name for it in self.project.needs)
            if (need.specifier or not is_listed) and need.name not in {it.name for it in added}:
                needs.append(need._replace(optional=True))
        overruled = {need.name for need in needs}
        needs += [need for need in self._for_its_python(self.project.needs) if need.name not in overruled]
        tools = [*(["torch"] if choices.torch else []), *(self._build_tools() if choices.build else [])]
        needs += [Need(name, SpecifierSet(), "the command line", optional=True) for name in tools]
        names = {need.name for need in needs}
        for facts in known.all_facts():
            if facts.name in names and facts.needs and facts.needs not in names:
                needs.append(Need(facts.needs, SpecifierSet(), f"needed by {facts.name}", optional=True))
        return needs

    def _build_tools(self) -> list[str]:
        builds = self.own_builds
        has_origins = self.project.origins or any(known.facts_of(need.name).is_built for need in self.project.needs)
        has_origins = has_origins or any(known.facts_of(need.name).name_with_operators for need in self.project.needs)
        tools = ["setuptools", "wheel"] if has_origins or builds.is_installable or builds.extensions else []
        if has_origins or builds.extensions or builds.compiles_as_it_runs:
            tools += ["ninja", "numpy"]
        return [*tools, "cython"] if has_origins or builds.has_cython else tools

    def _for_its_python(self, needs: list[Need]) -> list[Need]:
        """Applies the markers as on the Python of the project's time, since that chose the releases that it ran on."""
        then = (self.day or date.today()) - timedelta(days=365)
        pythons = [parse_era(then.isoformat()).version("python").rpartition(".")[0], self.python.minor]
        pythons += [] if self.day else ["3.8", "3.7", "3.6"]
        chosen = []
        for name in dict.fromkeys(need.name for need in needs):
            for python in pythons:
                if applying := [need for need in needs if need.name == name and need.applies_on(python)]:
                    chosen += [
                        it._replace(optional=it.optional or not it.applies_on(self.python.minor)) for it in applying
                    ]
                    break
        return chosen

    def _origins(self, survey: Survey, versions: dict[str, str]) -> list[Origin]:
        origins = {}
        for need in survey.to_build:
            if repository := known.facts_of(need.name).repository:
                origins[need.name] = Origin(
                    need.name, repository, need.source, revision=f"v{need.pin}" if need.pin else ""
                )
                continue
            for day in [None] if need.pin else survey.days:
                if release := self.uv.newest({need.name: str(need.specifier)}, day).get(need.name):
                    origins[need.name] = Origin(need.name, "", need.source, revision=release.version)
                    break
        for name, need in survey.needs.items():
            full_name = known.facts_of(name).name_with_operators
            is_named = full_name in [it.alias for it in (need, *self.project.found.instructed)]
            uses_operators = any(it.module.startswith(f"{name}.ops") for it in self.project.required_imports())
            if full_name and name in versions and (is_named or uses_operators):
                is_split = versions[name].startswith(("0.", "1."))
                origins[name] = Origin(full_name if is_split else name, "", need.source, revision=versions[name])
        added = filter(None, (from_git_line(text, FROM_THE_USER) for text in survey.choices.added))
        named = {need.name for need in survey.needs.values() if need.source == FROM_THE_USER}
        for origin in [*(it for it in self.project.origins if it.name not in named), *added]:
            facts = known.facts_of(origin.name)
            if not (facts.supplied or facts.dropped or origin.name in (*survey.choices.without, *known.TORCH_FAMILY)):
                origins[origin.name] = origin
        return list(origins.values())

    def _is_old(self, survey: Survey, name: str, versions: dict[str, str]) -> bool:
        kept, need = survey.kept[name], survey.needs[name]
        if versions.get(name) != kept.release.version:
            return False
        if need.pin and not kept.why_other and need.source != FROM_THE_USER:
            return True
        return bool(self.day and kept.release.day and kept.release.day <= self.day + _STILL_OF_THE_ERA)

    def _decide(self, survey: Survey, name: str, version: str | None) -> Decision:
        need = survey.needs[name]
        action, reason = self._what_became_of(survey, need, version)
        if need.alias:
            reason += f"; `{need.alias}` is `{name}`"
        return Decision(name, action, str(need.specifier), version, reason, need.source)

    def _what_became_of(self, survey: Survey, need: Need, version: str | None) -> tuple[str, str]:
        name = need.name
        if name in survey.supplied:
            return "supplied", f"{survey.supplied[name]}, so compatshim stands in"
        if name in survey.left_out or version is None:
            return "dropped", survey.left_out.get(name, "it is compiled against torch")
        if need.source == FROM_THE_USER:
            return "kept", "named by --with"
        meets_pin = need.pin and need.specifier.contains(version, prereleases=True)
        if name in survey.moving and name in survey.rejected:
            return "moved", "{} {}".format(*survey.rejected[name])
        if name in survey.moving:
            return ("kept", "the pin installs here") if meets_pin else ("moved", survey.why_moved[name])
        kept = survey.kept[name]
        if kept.release.version != version:
            return "moved", "a package that was moved needs a later release"
        if kept.why_other:
            return "moved", kept.why_other
        if meets_pin:
            return "kept", f"pinned in {need.source}"
        if need.pin:
            return "moved", "the index has no such release; this is the one of the era"
        if not self.day or not kept.release.day:
            return "kept", "the newest release that fits"
        fit = "none of the era fits" if kept.release.day > self.day else "the newest of the era"
        return "kept", f"released {kept.release.day}; {fit}"


def _with_its_origin(origin: Origin, from_the_index: Decision | None, is_built: bool) -> Decision:
    """Returns the one decision about a package that can be built, and perhaps also be had from the index."""
    where = without_passwords(origin.location) or f"the source of {origin.name} {origin.revision}"
    if is_built:
        return Decision(origin.name, "built", "", origin.revision or None, f"from {where}", origin.source)
    if from_the_index and from_the_index.version:
        return from_the_index._replace(reason=f"from the index; --build would build it from {where}")
    return Decision(origin.name, "dropped", "", None, f"--build would build it from {where}", origin.source)


def _is_provided(wanted: Import, provided: set[str], survey: Survey) -> bool:
    name = known.distribution_of(wanted.module) or canonicalize_name(wanted.package)
    return name in provided or wanted.package in survey.modules
