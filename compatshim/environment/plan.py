"""Decides what becomes of each of a project's dependencies."""

from __future__ import annotations

from datetime import timedelta
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from ..patches import tables
from ..patches.import_names import distribution_of
from ..project.dating import Dated
from ..project.imports import Import
from ..project.needs import Need
from ..project.project import Project
from . import resolution
from .interpreter import Interpreter
from .survey import Rejected, Survey
from .uv import Uv

#: A release that is later than this after the era expects a later torch, and is not given the era's.
_STILL_OF_THE_ERA = timedelta(days=730)


class Decision(NamedTuple):
    name: str
    #: "kept", "moved", "supplied" or "dropped".
    action: str
    #: What the project asked for, such as "==1.4.0".
    asked: str
    version: str | None
    reason: str
    source: str


class Plan(NamedTuple):
    decisions: list[Decision]
    #: Everything that is installed, but for compatshim.
    versions: dict[str, str]
    #: The distributions that are old code.
    old: list[str]
    #: Imports that nothing is known to provide.
    unknown: list[Import]
    #: The top-level modules of the pure-Python distributions, for which a later release can be tried.
    modules: dict[str, str]


class Planner:
    def __init__(self, project: Project, uv: Uv, python: Interpreter, torch: str | None, dated: Dated | None) -> None:
        self.project, self.uv, self.python, self.torch, self.dated = project, uv, python, torch, dated
        self.needs = [self._with_hint(need) for need in project.needs]
        #: What building and importing have shown.
        self.faults: dict[str, Rejected] = {}

    def also(self, name: str, source: str) -> None:
        self.needs.append(Need(name, SpecifierSet(), source, optional=True))

    def plan(self) -> Plan:
        survey = Survey(self.uv, self.python, self.dated.day if self.dated else None, self.faults)
        own = [Need(name, SpecifierSet(), "needed by compatshim") for name in tables.OWN_REQUIREMENTS]
        survey.add([*self.needs, *own])
        direct = {need.name for need in self.needs} & survey.needs.keys()
        versions, torch_stack = resolution.resolve(survey, direct, self.torch)

        decisions = [
            self._decide(survey, name, versions.get(name))
            for name in survey.needs
            if name in direct or name in survey.left_out or (name in survey.kept and survey.kept[name].why_later)
        ]
        decisions += [Decision(it.text, "dropped", "", None, it.reason, "") for it in self.project.found.unused]
        old = [name for name in survey.kept if name not in torch_stack and self._is_old(survey, name, versions)]
        unknown = [it for it in self.project.required_imports() if not _is_provided(it, survey, versions)]
        return Plan(decisions, versions, sorted(old), unknown, survey.modules)

    def _with_hint(self, need: Need) -> Need:
        hint = self.project.hint(need.name)
        if not hint or need.pin:
            return need
        return hint._replace(specifier=hint.specifier & need.specifier, extras=need.extras, marker=need.marker)

    def _is_old(self, survey: Survey, name: str, versions: dict[str, str]) -> bool:
        release, _, why_later = survey.kept[name]
        if versions.get(name) != release.version:
            return False
        if survey.needs[name].pin and not why_later:
            return True
        return bool(self.dated and release.day and release.day <= self.dated.day + _STILL_OF_THE_ERA)

    def _decide(self, survey: Survey, name: str, version: str | None) -> Decision:
        need = survey.needs[name]
        action, reason = self._what_became_of(survey, need, version)
        if need.alias:
            reason += f"; `{need.alias}` is `{name}`"
        return Decision(name, action, str(need.specifier), version, reason, need.source)

    def _what_became_of(self, survey: Survey, need: Need, version: str | None) -> tuple[str, str]:
        name = need.name
        if name in tables.SUPPLIED:
            return "supplied", f"{tables.SUPPLIED[name]}, so compatshim stands in"
        if name in survey.left_out or version is None:
            return "dropped", survey.left_out.get(name, "nothing needs it any more")
        meets_pin = need.pin and need.specifier.contains(version, prereleases=True)
        if name in survey.moving and (fault := self.faults.get(name)):
            return "moved", f"{fault.version} {fault.reason}"
        if name in survey.moving:
            return ("kept", "the pin installs here") if meets_pin else ("moved", survey.why_moved[name])
        release, _, why_later = survey.kept[name]
        if release.version != version:
            return "moved", "a package that was moved needs a later release"
        if why_later:
            return "moved", why_later
        if meets_pin:
            return "kept", f"pinned in {need.source}"
        if need.pin:
            return "moved", "the index has no such release; this is the one of the era"
        if not self.dated or not release.day:
            return "kept", "the newest release that fits"
        is_later = release.day > self.dated.day
        return "kept", f"released {release.day}; " + ("none of the era fits" if is_later else "the newest of the era")


def _is_provided(wanted: Import, survey: Survey, versions: dict[str, str]) -> bool:
    installed = {*versions, *tables.SUPPLIED, *(tables.STANDS_IN_FOR.get(name) for name in versions)}
    name = distribution_of(wanted.module) or canonicalize_name(wanted.package)
    return name in installed or wanted.package in survey.modules
