"""Answers a scan's questions from the installed releases, by switching the patches off and on in a fresh process."""

from __future__ import annotations

import traceback
from typing import NamedTuple

from ..diagnose import declared, symptoms
from ..engine import control, usage, versions
from ..isolation import isolated
from ..isolation.lookup import OPAQUE, look_up
from ..isolation.worker import Importer, summary
from ..project.own_modules import is_standard
from ..source.model import Check, Name, Question
from ..source.versions import evaluate
from . import calls
from .verdict import Verdict
from .wrapped import Wrapped

#: The user's selection is left out: the report says when a covering patch is off.
EVERY_PATCH = {
    "COMPATSHIM": "1",
    "COMPATSHIM_ENABLE": "*",
    "COMPATSHIM_DISABLE": "",
    "COMPATSHIM_CHOICES": "",
    "COMPATSHIM_DEVICE": "",
}


class CheckResult(NamedTuple):
    """Of a version check."""

    #: None if it depends on more than versions.
    value: bool | None
    error: Verdict | None
    version: str


class Answers(NamedTuple):
    #: Only for the questions whose answer is not "it works".
    verdicts: dict[Question, Verdict]
    versions: dict[str, str | None]
    #: The patches that were used while each module was imported.
    helped: dict[str, list[str]]
    #: Only for the checks whose packages can be imported.
    checks: dict[Check, CheckResult]
    has_gpu: bool


def ask(questions: list[Question], checks: list[Check], about_cuda: bool) -> Answers:
    if not questions and not about_cuda:
        return Answers({}, {}, {}, {}, has_gpu=False)
    answers: Answers
    answers, outcomes = isolated.call_past_fatal_imports(answer, questions, checks, about_cuda, **EVERY_PATCH)
    answers.checks.update((check, outcome) for check, outcome in zip(checks, outcomes) if outcome)
    if answers.helped:  # A patch that was used may have been needed, or only probed for.
        failures = isolated.call_past_fatal_imports(failed_imports, answers.helped, COMPATSHIM="0")
        for question in questions:
            if question.is_import and question not in answers.verdicts:
                module = next((it for it in failures if f"{question.name.dotted()}.".startswith(f"{it}.")), None)
                if module:
                    answers.verdicts[question] = failures[module]
    return answers


def failed_imports(importer: Importer, helped: dict[str, list[str]]) -> dict[str, Verdict]:
    failures = {}
    for module, used in helped.items():
        try:
            importer(module)
        except Exception as error:
            shown = [fault.id for fault in symptoms.faults_in(traceback.format_exc())]
            culprit = next((id for id in used if id in shown), used[0])
            failures[module] = import_failure(module, error)._replace(patch=culprit)
    return failures


def import_failure(module: str, error: Exception) -> Verdict:
    return Verdict.on(error)._replace(reason=f"{module} fails to import: {summary(error)}", module=module)


def answer(
    importer: Importer, questions: list[Question], checks: list[Check], about_cuda: bool
) -> tuple[Answers, list[CheckResult | None]]:
    patches = sorted(declared.patches(), key=lambda patch: patch.opt_in)  # A default patch gets the credit.
    helped = import_all(importer, questions)
    outcomes = [outcome_of(importer, check) for check in checks]
    with_all = {question: problem(importer, question) for question in questions}
    credits = {question: mended_by(importer, question) for question in questions if not with_all[question]}
    applied = {status.id for status in control.status() if status.state == "applied"}
    patches = [patch for patch in patches if patch.id in applied]
    wrapped = {it: Wrapped(importer, it) for it in questions if it.arguments is not None}

    control.choose(["*"], on=False)
    verdicts = {question: verdict for question in questions if (verdict := problem(importer, question))}
    for question, call in wrapped.items():
        if verdict := call.judge(verdicts.get(question), patches):
            verdicts[question] = verdict

    refused = {question for question, call in wrapped.items() if call.refused}
    for question, verdict in verdicts.items():
        if not verdict.patch and question not in refused and (credit := credits.get(question)):
            verdicts[question] = verdict._replace(patch=credit[0], row=credit[1])

    # What is still unclaimed belongs to the patch whose return makes it work.
    for patch in patches:
        pending = [it for it, verdict in verdicts.items() if not (verdict.patch or with_all[it] or it in refused)]
        if not pending:
            break
        control.choose([patch.id], on=True)
        for question in pending:
            if problem(importer, question) is None:
                verdicts[question] = verdicts[question]._replace(patch=patch.id)
    for question, verdict in verdicts.items():
        if not verdict.patch:  # Say what remains wrong with the shim.
            verdicts[question] = with_all[question] or verdict
    packages = {question.name.module.partition(".")[0] for question in questions}
    releases = {name: versions.detect(name) for name in sorted(packages) if not is_standard(name)}
    return Answers(verdicts, releases, helped, {}, about_cuda and has_gpu(importer)), outcomes


def has_gpu(importer: Importer) -> bool:
    try:
        return bool(importer("torch").cuda.is_available())
    except Exception:
        return False


def outcome_of(importer: Importer, check: Check) -> CheckResult | None:
    from ..era import compile_as_old

    values = {}
    try:
        for key, (module, attributes) in check.names:
            owner = look_up(importer, Name(module, attributes[:-1]))
            # Under an era, old code may be told another version.
            values[key] = eval(compile_as_old(f"owner.{attributes[-1]}", "<scan>", "eval"), {"owner": owner})
    except Exception:  # The question about that name will say so.
        return None
    try:
        return CheckResult(evaluate(check.expression, values), None, str(values[check.about]))
    except Exception as error:
        return CheckResult(None, Verdict.on(error), str(values[check.about]))


def mended_by(importer: Importer, question: Question) -> tuple[str, str] | None:
    """The patch and the row that the name's look-up used last."""
    used = usage.start()
    used.clear()
    look_up(importer, question.name)
    return next(reversed(used), None)


def import_all(importer: Importer, questions: list[Question]) -> dict[str, list[str]]:
    modules = {question.name.module for question in questions}
    used, helped = usage.start(), {}
    for module in sorted(modules | {name.partition(".")[0] for name in modules}):
        used.clear()
        try:
            look_up(importer, Name(module))
        except Exception:  # The questions about it will say so.
            continue
        if used:
            helped[module] = [patch_id for patch_id, _ in used]
    return helped


def not_installed(package: str, error: Exception, question: Question) -> Verdict:
    """Only the import is a finding."""
    verdict = Verdict.on(error)._replace(reason=f"{package} is not installed", checked=question.is_import)
    return verdict._replace(missing=package, module=package)


def problem(importer: Importer, question: Question) -> Verdict | None:
    """Under the patches that are on now."""
    package = question.name.module.partition(".")[0]
    try:
        importer(package)
    except Exception as error:
        if not declared.is_installed(package):
            return not_installed(package, error, question)
        return import_failure(package, error)._replace(checked=question.is_import)
    try:
        found = look_up(importer, question.name)
        if question.arguments is not None and found is not OPAQUE:
            calls.check(found, question.arguments)
    except Exception as error:
        missing = (error.name or package).partition(".")[0] if isinstance(error, ModuleNotFoundError) else package
        if not declared.is_installed(missing):
            return not_installed(missing, error, question)
        if question.is_import and isinstance(error, AttributeError):
            return Verdict.on(ImportError(str(error)))
        return Verdict.on(error)
    return None
