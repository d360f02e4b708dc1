"""Turns what was read in a project, and the installed releases' answers, into findings."""

from __future__ import annotations

import re
from typing import Iterable, Iterator, NamedTuple

from ..diagnose import declared, remedies, row_symptoms, symptoms
from ..engine import selection, settings
from ..engine.declaration import Patch
from ..engine.rows import Row
from ..engine.versions import release
from ..era import dates
from ..isolation import hardware
from ..project.code import Codebase, Place, changed_since
from ..source import hazards, sources
from ..source.guards import FALLBACK
from ..source.model import Guard, Question, Use
from .fallbacks import is_a_fallback
from .verdict import Verdict
from .verdicts import Answers

#: Under this era every behaviour holds.
_EARLIEST_ERA = "2019-01"
#: Many projects copy torchvision's loader, which imports this only after `set_image_backend("accimage")`.
_IMAGE_BACK_END = "accimage"
#: The whole clone must not be trusted, since it may hold somebody else's checkpoints.
_A_FOLDER = "CHECKPOINT_FOLDER"
_MISSING = ("ModuleNotFoundError", "ImportError", "Exception")


class Finding(NamedTuple):
    file: str
    cell: int | None
    line: int
    name: str
    #: covered, not_covered, guarded, or changed since an era that is not in force
    status: str
    reason: str
    patch: str | None = None
    opt_in: bool = False
    #: Why the covering patch is off, if it is.
    off: str | None = None
    guard: str | None = None
    remedy: str | None = None
    row: str | None = None
    #: The flag of `run` that would cover it, with its value.
    flag: tuple[str, str] | None = None
    column: int | None = None
    #: False on a branch that may never run.
    certain: bool = True

    def stops_the_run(self) -> bool:
        return self.certain and self.fails_if_reached()

    def fails_if_reached(self) -> bool:
        return self.status == "not_covered" or (
            self.status == "covered" and bool(self.off) and not settings.SWITCHED_OFF
        )


class Judge:
    def __init__(self, project: Codebase, answers: Answers, own_era: str = "") -> None:
        """`own_era` is the project's, where none is in force."""
        self.own_era = own_era
        self.project, self.answers = project, answers
        self.gpus = [] if answers.has_gpu else hardware.gpus()
        self.patches = {patch.id: patch for patch in declared.patches()}
        #: The number of uses by the reason why they could not be judged.
        self.unchecked: dict[str, int] = {}

    def findings(self) -> list[Finding]:
        found = [*self._unreadable(), *self._uses(), *self._dangling(), *self._gates(), *self._hazards()]
        found = self._with_the_era(found)
        found += self._changed_since(self.own_era) if self.own_era else []
        order = {file: index for index, file in enumerate(self.project.files)}
        return sorted(dict.fromkeys(found), key=lambda it: (order.get(it.file, -1), it.cell or 0, it.line))

    def _unreadable(self) -> Iterator[Finding]:
        for file, reason, is_a_fault in self.project.skipped:
            cell, line = re.match(r"cell (\d+)", reason), re.search(r"\(line (\d+)\)$", reason)
            if is_a_fault:
                yield Finding(
                    file, cell and int(cell[1]), int(line[1]) if line else 1, "the file", "not_covered", reason
                )
        for place in self.project.async_names:
            finding = Finding(*place, "async", "not_covered", "cannot be parsed: `async` is a keyword since Python 3.7")
            yield self._mended_by_era(
                finding, next(filter(re.compile(r"python\.era\..*async").match, self.patches), "")
            )

    def _uses(self) -> Iterator[Finding]:
        verdicts, listed = self.answers.verdicts, set()
        for place, use in self.project.uses:
            verdict = verdicts.get(use.question)
            if verdict is None:
                continue
            guard = self._guard(use.guards, verdict.raises) or self._own_assignment(use, verdict)
            if guard == FALLBACK.kind and verdict.patch and not self._is_a_fallback(place, use, verdict):
                guard = None
            is_optional = use.is_on_demand or verdict.missing == _IMAGE_BACK_END
            if not verdict.checked or (verdict.missing and is_optional and not (guard or verdict.patch)):
                reason = f"{verdict.reason}, and only imported on demand" if verdict.checked else verdict.reason
                self.unchecked[reason] = self.unchecked.get(reason, 0) + 1
                continue
            if use.alias and (inherited := verdicts.get(Question(use.alias))) and inherited.patch == verdict.patch:
                continue
            status = "guarded" if guard else "covered" if verdict.patch else "not_covered"
            name = verdict.module or use.question.name.dotted()
            if (
                verdict.module and (place.file, name, status, use.in_branch) in listed
            ):  # A module that fails is listed once a file.
                continue
            listed.add((place.file, name, status, use.in_branch))
            finding = Finding(
                *place, name, status, verdict.reason, guard=guard, column=use.column + 1, certain=not use.in_branch
            )
            yield self._with_remedy(finding, use, verdict)

    def _is_a_fallback(self, place: Place, use: Use, verdict: Verdict) -> bool:
        if use.question.is_import or not any(guard.catches for guard in use.guards):
            return True
        return is_a_fallback(self.project.texts.get(place.file, b""), place.line, verdict.raises)

    def _with_remedy(self, finding: Finding, use: Use, verdict: Verdict) -> Finding:
        if patch := self.patches.get(verdict.patch or ""):
            return _covered_by(patch, finding)._replace(row=verdict.row or None)
        if stand_in := next(
            (it for it in self.patches.values() if it.if_missing and it.target == verdict.missing), None
        ):
            return self._with_a_stand_in(finding, stand_in)
        if removed := _removed_row(use.question):
            return finding._replace(remedy=removed.successor, row=removed.name)
        missing = remedies.missing_package(verdict.missing)
        return finding._replace(remedy=missing.remedy if missing else None)

    def _with_a_stand_in(self, finding: Finding, patch: Patch) -> Finding:
        """Only old code gets these stand-ins, so the process that answered did not see them."""
        if finding.status == "guarded":
            return finding
        if not patch.why_off():
            return _covered_by(patch, finding._replace(status="covered"))
        era = self.own_era or patch.trial_variables().get("COMPATSHIM_ERA", "")
        return finding._replace(
            remedy=f"Under an era, {patch.id} stands in for it.", flag=("--era", era) if era else None
        )

    def _dangling(self) -> Iterator[Finding]:
        for place, module, around in self.project.dangling:
            guard = self._guard(around, _MISSING)
            status = "guarded" if guard else "not_covered"
            yield Finding(*place, module, status, "the project has no such module, or has not built it", guard=guard)

    def _gates(self) -> Iterator[Finding]:
        for place, gate in self.project.gates:
            outcome = self.answers.checks.get(gate.check)
            if outcome is None or not (outcome.error or (gate.fatal_if is not None and outcome.value is gate.fatal_if)):
                continue
            reason = f"the version check refuses {outcome.version}"
            if outcome.error:
                reason = f"the version check raises on {outcome.version}: {outcome.error.reason}"
            guard = self._guard(gate.guards, outcome.error.raises if outcome.error else ("AssertionError", "Exception"))
            remedy = "Install the release that it asks for, or try --era."
            yield Finding(
                *place, gate.check.about, "guarded" if guard else "not_covered", reason, guard=guard, remedy=remedy
            )

    def _hazards(self) -> Iterator[Finding]:
        torch = release(self.answers.versions.get("torch")) or ()
        pickled = next(
            (f"{it.name} at {at.file}:{at.line}" for at, it in self.project.hazards if it.kind == hazards.OBJECT), ""
        )
        for place, hazard in self.project.hazards:
            finding = Finding(*place, hazard.name, "covered", "")
            if hazard.kind == hazards.CUDA and not self.answers.has_gpu:
                yield self._cuda(finding, hazard.guarded)
            elif hazard.kind == hazards.LOCAL_RANK and torch >= (2, 0):
                yield _launcher_flag(finding._replace(reason="torch.distributed.launch now passes --local-rank"))
            elif hazard.kind == hazards.LOAD and torch >= (2, 6):
                yield self._load(finding, pickled, hazard.folder)
            elif (
                hazard.kind == hazards.LIGHTNING_LOAD and torch >= (2, 6) and self._is_before("pytorch_lightning", 1, 5)
            ):
                yield self._load(finding, "the callbacks' classes that this Lightning saves")
        if torch >= (2, 6) and self._is_before("torch_geometric", 2, 6):
            for place, use in self.project.uses:
                name = use.question.name.dotted()
                if name.startswith("torch_geometric.datasets.") and use.question.arguments:
                    yield self._load(Finding(*place, name, "covered", ""), "the graphs that this data set keeps")

    def _is_before(self, package: str, *numbers: int) -> bool:
        return (release(self.answers.versions.get(package)) or numbers) < numbers

    def _cuda(self, finding: Finding, is_guarded: bool) -> Finding:
        if is_guarded:
            return finding._replace(status="guarded", guard="a test for the device")
        if settings.DEVICE and not settings.DEVICE.startswith("cuda"):
            return finding._replace(reason=f"--device {settings.DEVICE}")
        finding = finding._replace(status="not_covered")
        if self.gpus:
            reason = f"it needs CUDA, and this torch cannot use the {self.gpus[0].name}"
            return finding._replace(reason=reason, remedy="`compatshim setup` chooses a torch that can.")
        reason = "it needs CUDA, and this machine has none"
        return finding._replace(reason=reason, remedy="Add --device cpu.", flag=("--device", "cpu"))

    def _load(self, finding: Finding, pickled: str, folder: str = "") -> Finding:
        finding = _covered_by(self.patches["torch.load_trusted"], finding)
        if settings.TRUSTED_FOLDERS:
            return finding._replace(reason="any checkpoint in a trusted folder", off=None)
        if not pickled:
            return finding._replace(reason="tensors and plain data load; other objects would need --trust", off=None)
        if settings.STORED.get("hint"):  # `setup` made this environment.
            return finding._replace(
                reason="what it saves here loads again; objects from elsewhere would need --trust", off=None
            )
        reason = f"it refuses pickled objects, such as {pickled}"
        remedy = "Add --trust with the folder of checkpoints that you made yourself, or use `compatshim setup`."
        return Finding(*finding[:4], "not_covered", reason, remedy=remedy, flag=("--trust", folder or _A_FOLDER))

    def _with_the_era(self, found: list[Finding]) -> list[Finding]:
        """Adds the lines that the era changes. Without an era, names one for the failing lines that it would mend."""
        changed = dict(self.project.changed)
        if not self.project.era:
            for file in {it.file for it in found if _an_era_might_mend(it)}:
                changed.update(changed_since(_EARLIEST_ERA, file, sources.read(file, [])))
        for index, finding in enumerate(found):
            behaviour = changed.get(Place(*finding[:3]), "")
            is_its_package = behaviour.partition(".")[0] == finding.name.partition(".")[0]
            if is_its_package and _an_era_might_mend(finding):
                found[index] = self._mended_by_era(finding, behaviour)
        listed = {(Place(*it[:3]), it.patch) for it in found}
        others = [(place, id) for place, id in self.project.changed.items() if (place, id) not in listed]
        return found + [
            Finding(*place, id.rpartition(".")[2], "covered", self.patches[id].fault, id) for place, id in others
        ]

    def _changed_since(self, era: str) -> Iterator[Finding]:
        for file in self.project.files:
            for place, id in changed_since(era, file, sources.read(file, [])).items():
                yield Finding(*place, id.rpartition(".")[2], "changed", self.patches[id].fault, id, flag=("--era", era))

    def _mended_by_era(self, finding: Finding, id: str) -> Finding:
        from ..era import parse_era
        from ..era.behaviour import Behaviour

        behaviour = self.patches.get(id)
        if not isinstance(behaviour, Behaviour):
            return finding
        if self.project.era and behaviour.holds_in(parse_era(self.project.era)):
            return finding._replace(status="covered", patch=id)
        remedy = f"Add --era {behaviour.last_day}, or the project's own if that is earlier."
        return finding._replace(remedy=remedy, flag=("--era", behaviour.last_day))

    def _guard(self, guards: Iterable[Guard], raises: Iterable[str]) -> str | None:
        for guard in reversed(list(guards)):
            outcome = guard.check and self.answers.checks.get(guard.check)
            if outcome and not outcome.error and outcome.value is not (not guard.runs_if):
                continue  # The check lets this code run.
            if guard.catches is None or not guard.catches.isdisjoint(raises):
                return guard.kind
        return None

    def _own_assignment(self, use: Use, verdict: Verdict) -> str | None:
        name = use.question.name.dotted()
        is_missing = not {"AttributeError", "ImportError"}.isdisjoint(verdict.raises)
        if any(name == it or (is_missing and name.startswith(f"{it}.")) for it in self.project.assigned):
            return "the project's own assignment"
        return None


def _an_era_might_mend(finding: Finding) -> bool:
    is_about_a_use = not finding.flag and "version check" not in finding.reason
    return finding.status == "not_covered" and is_about_a_use and finding.name.partition(".")[0] in dates.RELEASES


def _covered_by(patch: Patch, finding: Finding) -> Finding:
    return finding._replace(
        patch=patch.id, opt_in=patch.opt_in, off=selection.why_off(patch), remedy=patch.remedy or None
    )


def _launcher_flag(finding: Finding) -> Finding:
    faults = symptoms.faults_in("train.py: error: unrecognized arguments: --local-rank=0")
    patch = next((it for it in faults if isinstance(it, Patch)), None)
    return _covered_by(patch, finding) if patch else finding._replace(status="not_covered")


def _removed_row(question: Question) -> Row | None:
    """The row of one of the call's keywords, of the name, or of what held the name."""
    name = question.name.dotted()
    keywords = question.arguments.keywords if question.arguments else ()
    names = [f"{name}{method}({keyword})" for keyword, _ in keywords for method in ("", ".__init__")]
    names += [name.rsplit(".", depth)[0] for depth in range(name.count("."))]
    return next((it.row for name in names for it in row_symptoms.named(name) if it.row.kind == "removed"), None)
