"""Answers a scan's questions from the installed releases, by switching the patches off and on in a fresh process."""

from __future__ import annotations

import traceback
from typing import NamedTuple

from ...engine import control, usage, versions
from .. import declared, isolated, symptoms
from ..worker import Importer, summary
from . import calls
from .lookup import OPAQUE, look_up
from .model import Name, Question, Verdict
from .wrapped import Wrapped

#: The user's selection is left out: the report says when a covering patch is off.
EVERY_PATCH = {"COMPATSHIM": "1", "COMPATSHIM_ENABLE": "*", "COMPATSHIM_DISABLE": "", "COMPATSHIM_CHOICES": ""}


class Answers(NamedTuple):
    #: Only for the questions whose answer is not "it works".
    verdicts: dict[Question, Verdict]
    versions: dict[str, str | None]
    #: The patches that were used while each module was imported.
    helped: dict[str, list[str]]


def ask(questions: list[Question]) -> Answers:
    if not questions:
        return Answers({}, {}, {})
    answers: Answers = isolated.call_past_fatal_imports(answer, questions, **EVERY_PATCH)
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


def answer(importer: Importer, questions: list[Question]) -> Answers:
    patches = sorted(declared.patches(), key=lambda patch: patch.opt_in)  # A default patch gets the credit.
    helped = import_all(importer, questions)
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
    return Answers(verdicts, {name: versions.detect(name) for name in sorted(packages)}, helped)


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


def problem(importer: Importer, question: Question) -> Verdict | None:
    """Under the patches that are on now."""
    package = question.name.module.partition(".")[0]
    try:
        importer(package)
    except Exception as error:
        if not declared.is_installed(package):
            return Verdict.on(error)._replace(reason=f"{package} is not installed", checked=False)
        return import_failure(package, error)._replace(checked=question.is_import)
    try:
        found = look_up(importer, question.name)
        if question.arguments is not None and found is not OPAQUE:
            calls.check(found, question.arguments)
    except Exception as error:
        missing = (error.name or package).partition(".")[0] if isinstance(error, ModuleNotFoundError) else package
        if not declared.is_installed(missing):
            return Verdict(f"{missing} is not installed", checked=False)
        if question.is_import and isinstance(error, AttributeError):
            return Verdict.on(ImportError(str(error)))
        return Verdict.on(error)
    return None
