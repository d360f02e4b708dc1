"""Installs a plan, tries its imports, and mends the plan where they show a fault."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Callable

from ..patches import tables
from ..patches.import_names import distribution_of
from ..project import SetupError
from . import draft as environment
from . import trial
from .draft import Draft
from .plan import Plan, Planner
from .survey import Rejected
from .trial import Failure

_ROUNDS_OF_MENDING = 5


class Builder:
    def __init__(self, planner: Planner, settings: dict[str, Any], say: Callable[[str], None]) -> None:
        self.planner, self.project, self.settings, self.say = planner, planner.project, settings, say
        names = {it.module for it in self.project.required_imports()}
        self.modules = sorted({name.rsplit(".", depth)[0] for name in names for depth in range(name.count(".") + 1)})

    def build(self, place: Path, plan: Plan) -> tuple[Plan, list[Failure]]:
        with environment.draft_for(place) as folder:
            draft = Draft(folder, self.planner.uv, self.planner.python)
            best, failures = plan, self._try(draft, plan)
            latest = failures
            for _ in range(_ROUNDS_OF_MENDING):
                if not [failure for failure in latest if self._mend(failure, plan)]:
                    break
                try:
                    plan = self.planner.plan()
                    latest = self._try(draft, plan)
                except SetupError as error:
                    self.say(f"That did not help: {error}")
                    break
                if _harm(latest) < _harm(failures):
                    best, failures = plan, latest
            if best is not plan:
                self.say("Going back to the releases that worked best")
                self._install(draft, best)
            draft.write_lock(place, best.versions, self._settings(best))
            environment.check_place(place, self.project.folder)
        return best, failures

    def _settings(self, plan: Plan) -> dict[str, Any]:
        # Without git, the shim would take only the script's own folder for the project.
        folder = [str(self.project.folder)] * ("," not in str(self.project.folder))
        return {**self.settings, "old": [*folder, *plan.old], "hint": True}

    def _install(self, draft: Draft, plan: Plan) -> None:
        self.say(f"Installing {len(plan.versions) + 1} packages")
        draft.install(plan.versions)
        draft.switch_on(self._settings(plan), self.project.found.import_root)

    def _try(self, draft: Draft, plan: Plan) -> list[Failure]:
        self._install(draft, plan)
        self.say("Importing the project's dependencies")
        return trial.failed_imports(draft.python, self.modules, self.planner.uv.scratch)

    def _mend(self, failure: Failure, plan: Plan) -> bool:
        """Tells the planner what the failure shows, if anything."""
        forgotten = distribution_of(failure.missing)
        if failure.missing != failure.module and forgotten and forgotten not in tables.LARGE:
            if forgotten in tables.SUPPLIED or any(need.name == forgotten for need in self.planner.needs):
                return False
            self.say(f"{failure.module} also needs {forgotten}")
            self.planner.also(forgotten, f"imported by {failure.module}")
            return True
        culprit = _culprit(failure, plan)
        if not culprit or culprit not in plan.versions or failure.missing in ("apex", *tables.LARGE):
            return False
        hint = self.project.hint(culprit)
        if hint and hint.source.endswith(".py"):  # The project asserts this very release.
            return False
        self.say(f"{culprit} {plan.versions[culprit]} does not import ({failure.error}); trying a later release")
        self.planner.faults[culprit] = Rejected(plan.versions[culprit], f"does not import here: {failure.error}")
        return True


def _culprit(failure: Failure, plan: Plan) -> str | None:
    """The innermost package that stayed at its time, or else the outermost that moved."""
    kept = [plan.modules[it] for it in failure.through if it in plan.modules]
    moved = [name for name in map(distribution_of, reversed(failure.through)) if name not in tables.TORCH_FAMILY]
    return next(filter(None, kept + moved), None)


def _harm(failures: list[Failure]) -> tuple[int, int]:
    """A whole package that fails counts for more than any number of submodules."""
    return sum("." not in it.module for it in failures), len(failures)
