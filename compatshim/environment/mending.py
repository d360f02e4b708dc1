"""Applies the diagnosis's remedies to an environment, one at a time, and undoes each that does not help."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Callable, NamedTuple, Protocol

from ..diagnose import causes
from ..diagnose.causes import Failure
from ..engine.actions import Action, Build, Install, Launch, Move, Setting
from ..isolation import hardware
from ..patches import known
from ..project import SetupError
from ..project.needs import parse
from ..project.project import Project
from .choices import Choices, Rejected
from .contents import installed_in
from .plan import Plan
from .uv import Uv

#: A package goes at most this many steps in one direction for one error.
_MOST_STEPS = 3


class Planned(Protocol):
    """What a mender needs of a `Setup`."""

    project: Project
    uv: Uv
    choices: Choices
    plan: Plan

    def make_plan(self) -> Plan: ...


class Mend(NamedTuple):
    action: Action
    what: str
    #: The error that it got past.
    why: str


class _State(NamedTuple):
    choices: Choices
    plan: Plan
    failures: list[Failure]
    mends: list[Mend]


class Mender:
    def __init__(
        self, setup: Planned, environment: Path, install: Callable[[], object], only_packages: bool = False
    ) -> None:
        """`install` brings the environment into line with the setup's plan."""
        self.setup, self.environment, self.install, self.only_packages = setup, environment, install, only_packages
        #: For each error and action, the versions that have been tried.
        self._tried: dict[tuple[str, Action], list[str]] = {}
        self._seen: set[str] = set()

    def mend(self, attempt: Callable[[], list[str]], most: int) -> list[Mend]:
        """Calls `attempt`, which returns a log for each failure, until it has none or `most` remedies were tried.

        The environment ends as it was in the attempt that got furthest.
        """
        setup = self.setup
        best = proven = _State(setup.choices, setup.plan, list(map(Failure, attempt())), [])
        self._seen.add(_fingerprint(setup))
        installed = best.plan, best.choices
        try:
            while most and (remedy := self._next_remedy(best)):
                failure, mend = remedy
                most -= 1
                setup.uv.say(f"{failure.error}\nRemedy: {mend.what}")
                try:
                    self.install()
                except SetupError as error:
                    setup.uv.say(f"That cannot be done: {error}")
                    continue
                installed = setup.plan, setup.choices
                failures = list(map(Failure, attempt()))
                is_gone = failure.signature not in [it.signature for it in failures]
                if not is_gone or len(failures) > len(best.failures):
                    setup.uv.say("That did not help, and is undone")
                    continue
                best = _State(setup.choices, setup.plan, failures, [*best.mends, mend])
                # After a move, another fault of a library may be no progress at all.
                is_doubtful = isinstance(mend.action, Move) and len(failures) >= len(proven.failures)
                if not is_doubtful or not any(it.is_in_an_import_of_a_library for it in failures):
                    proven = best
        finally:
            setup.choices, setup.plan = proven.choices, proven.plan
            if installed != (proven.plan, proven.choices):
                self.install()
        return proven.mends

    def _next_remedy(self, state: _State) -> tuple[Failure, Mend] | None:
        """Finds a remedy that leads to an environment not yet tried, and puts it into the setup's choices and plan."""
        setup, modules = self.setup, self._modules()
        for failure in state.failures:
            setup.choices, setup.plan = state.choices, state.plan
            actions = [*causes.actions_for(failure, modules), *self._from_the_project(failure)]
            moves = [action for action in actions if isinstance(action, Move)]
            for action in [*actions, *moves * (_MOST_STEPS - 1)]:
                tried = self._tried.setdefault((failure.signature, action), [])
                if len(tried) >= (_MOST_STEPS if isinstance(action, Move) else 1):
                    continue
                if len(tried) > min((len(self._tried.get((failure.signature, it), [])) for it in moves), default=0):
                    continue  # Each move takes its first step before any takes its second.
                choices = self._choices_after(action, failure, state, tried)
                what = self._replan(action, choices, state) if choices else ""
                if what and _fingerprint(setup) not in self._seen:
                    self._seen.add(_fingerprint(setup))
                    tried.append(setup.plan.versions.get(getattr(action, "name", ""), ""))
                    return failure, Mend(action, what, failure.error)
                tried += [""] * _MOST_STEPS
        return None

    def _from_the_project(self, failure: Failure) -> list[Action]:
        """Returns the remedies for a missing module that only the project's own files can tell."""
        project, plan = self.setup.project, self.setup.plan
        actions: list[Action] = []
        if name := project.named_in_the_instructions(failure.missing_module.partition(".")[0]):
            actions.append(Install(name))
        own = plan.own_builds
        can_build = own.are_any() or own.compiles_as_it_runs or bool(plan.origins)
        if self.setup.choices.build:
            can_build = own.extensions != own.likely_needed
        if can_build and (failure.missing_name or failure.is_in_a_build):
            actions.append(Build())
        # Code that counts on a GPU can fail in any way without one, as in `rank % torch.cuda.device_count()`.
        names_cuda = any(b"cuda" in text for file, text in project.code.texts.items() if file in failure.log)
        if names_cuda and causes.whose_fault(failure)[0] in ("program", "machine") and not hardware.gpus():
            actions.append(Setting("device", "cpu"))
        return actions

    def _choices_after(self, action: Action, failure: Failure, state: _State, tried: list[str]) -> Choices | None:
        """Returns None for what may not be done: changing the era, granting trust, or overruling the user."""
        choices = state.choices
        if isinstance(action, Install) and (need := parse(action.requirement, "")):
            if self.only_packages and known.facts_of(need.name).is_large:
                return None
            bounds = [it.specifier for it in self.setup.project.needs if it.name == need.name and not it.pin]
            for bound in bounds if need.specifier else ():
                need = need._replace(specifier=need.specifier & bound)
            return replace(choices, learned={**choices.learned, str(need): f"the error {failure.error}"})
        if isinstance(action, Move) and action.name in state.plan.versions:
            earlier = choices.rejected.get(action.name)
            if earlier and earlier.later != action.later:
                return None
            version = tried[-1] if tried else state.plan.versions[action.name]
            rejected = Rejected(version, f"fails here: {failure.error}", action.later)
            return replace(choices, rejected={**choices.rejected, action.name: rejected})
        if self.only_packages:
            return None
        if isinstance(action, Setting) and action.name == "device":
            return replace(choices, settings={**choices.settings, "device": action.value})
        if isinstance(action, Launch):
            return replace(choices, launch=True)
        return replace(choices, build=True, build_all=True) if isinstance(action, Build) else None

    def _replan(self, action: Action, choices: Choices, state: _State) -> str:
        """Returns what would change, or nothing if the action cannot be carried out."""
        setup = self.setup
        setup.choices, setup.plan = choices, state.plan
        if isinstance(action, Setting):
            return f"set --{action.name} {action.value}"
        if isinstance(action, Launch):
            return "start it under torch's launcher"
        try:
            setup.plan = setup.make_plan()
        except SetupError:
            return ""
        if isinstance(action, Build):
            return "build the compiled code"
        name = (
            action.name
            if isinstance(action, Move)
            else getattr(parse(getattr(action, "requirement", ""), ""), "name", "")
        )
        before, after = state.plan.versions.get(name), setup.plan.versions.get(name)
        if after is None:
            return f"build {name}" if setup.plan.origins != state.plan.origins and choices.build else ""
        if before == after:
            return ""
        return f"move {name} from {before} to {after}" if before else f"install {name} {after}"

    def _modules(self) -> dict[str, str]:
        """Returns the distribution of each installed top-level module."""
        modules = {}
        for name, distribution in installed_in(self.environment).items():
            for line in (distribution.read_text("RECORD") or "").splitlines():
                modules[line.partition("/")[0].partition(".")[0]] = name
        modules.pop("", None)  # From a script's path, which starts with "..". A project's frame has that library.
        return modules


def _fingerprint(setup: Planned) -> str:
    choices = setup.choices
    return repr(
        (
            sorted(setup.plan.versions.items()),
            setup.plan.origins,
            choices.settings,
            choices.launch,
            choices.build,
            choices.build_all,
        )
    )
