"""Reads a project's uses, and turns the verdicts on them into findings."""

from __future__ import annotations

import gc
from typing import NamedTuple, Sequence

from ...engine import selection
from ...engine.state import INTERPRETER
from .. import declared, row_symptoms
from ..left_alone import FAULTS, LeftAlone
from . import sources
from .model import Question, Use, Verdict
from .uses import UseFinder

#: Where pinned code meets the removals in Python itself.
STANDARD_MODULES = {"collections", "inspect"}


class Finding(NamedTuple):
    file: str
    cell: int | None
    line: int
    name: str
    #: covered, not_covered or guarded
    status: str
    reason: str
    patch: str | None = None
    opt_in: bool = False
    #: Why the covering patch is off, if it is.
    off: str | None = None
    guard: str | None = None
    remedy: str | None = None
    row: str | None = None


class Project:
    def __init__(self, paths: Sequence[str]) -> None:
        self.patches = {patch.id: patch for patch in declared.patches()}
        self.packages = {*map(declared.package_of, self.patches.values()), *STANDARD_MODULES} - {INTERPRETER}
        self.skipped: list[sources.Skipped] = []
        self.files = sources.files_in(paths, self.skipped)
        self.uses: list[tuple[str, int | None, Use]] = []
        self.assigned: set[str] = set()
        #: The number of uses by the reason why they could not be judged.
        self.unchecked: dict[str, int] = {}
        watched = self.packages | {module.partition(".")[0] for fault in FAULTS for module in fault.modules}
        gc.disable()  # Trees hold no cycles, and searching them for some would take longer than the walk.
        try:
            for file in self.files:
                self._read(file, UseFinder(watched))
        finally:
            gc.enable()

    def _read(self, file: str, finder: UseFinder) -> None:
        try:
            cells = [(cell, finder.read(tree)) for cell, tree in sources.trees_in(file, self.skipped)]
            finder.finish()
        except RecursionError as error:
            self.skipped.append(sources.Skipped(file, sources.explain(error)))
            return
        self.assigned |= finder.assigned
        for cell, uses in cells:
            for use in sorted(uses, key=lambda use: use.line):
                if use.question.name.module.partition(".")[0] in self.packages or left_alone(use.question):
                    self.uses.append((file, cell, use))

    def questions(self) -> list[Question]:
        asked = dict.fromkeys(use.question for _, _, use in self.uses)
        asked.update(dict.fromkeys(Question(alias) for alias in {use.alias for _, _, use in self.uses} if alias))
        return list(asked)

    def findings(self, verdicts: dict[Question, Verdict]) -> list[Finding]:
        found: dict[object, Finding] = {}
        for file, cell, use in self.uses:
            verdict = verdicts.get(use.question)
            if verdict is None:
                continue
            fault = left_alone(use.question)
            if not verdict.checked and not (fault and use.question.is_import):
                if not fault:
                    self.unchecked[verdict.reason] = self.unchecked.get(verdict.reason, 0) + 1
                continue
            if use.alias and (inherited := verdicts.get(Question(use.alias))) and inherited.patch == verdict.patch:
                continue
            guard = self._guard(use, verdict)
            status = "guarded" if guard else "covered" if verdict.patch else "not_covered"
            name = verdict.module or use.question.name.dotted()
            finding = Finding(file, cell, use.line, name, status, verdict.reason, guard=guard)
            if patch := self.patches.get(verdict.patch or ""):
                off = selection.why_off(patch)
                finding = finding._replace(patch=patch.id, opt_in=patch.opt_in, off=off, remedy=patch.remedy or None)
                finding = finding._replace(row=verdict.row or None)
            elif fault:
                finding = finding._replace(remedy=fault.remedy)
            elif removed := [it.row for it in row_symptoms.named(name) if it.row.kind == "removed"]:
                finding = finding._replace(remedy=removed[0].successor, row=removed[0].name)
            # A module that fails to import is listed once for each file.
            found.setdefault((file, name, status) if verdict.module else finding, finding)
        return list(found.values())

    def _guard(self, use: Use, verdict: Verdict) -> str | None:
        for guard in reversed(use.guards):
            if guard.catches is None or not guard.catches.isdisjoint(verdict.raises):
                return guard.kind
        name = use.question.name.dotted()
        is_missing = not {"AttributeError", "ImportError"}.isdisjoint(verdict.raises)
        if any(name == it or (is_missing and name.startswith(f"{it}.")) for it in self.assigned):
            return "the project's own assignment"
        return None


def left_alone(question: Question) -> LeftAlone | None:
    name = f"{question.name.dotted()}."
    return next((fault for fault in FAULTS for module in fault.modules if name.startswith(f"{module}.")), None)
