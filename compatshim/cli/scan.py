"""Tell whether a project will run here, and with which command.

Reads .py files and notebooks without running them. Each broken use is covered
by a patch, guarded by the project itself, or not covered. Exits 0 only if it
expects the project to run. Name one script to judge only what that imports.
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..engine import settings
from ..project.code import Codebase
from ..project.entry_point import PLACEHOLDER, main_script
from ..scan import run_line, verdicts
from ..scan.findings import Finding, Judge
from ..source import hazards
from ..startup import settings_file
from . import UsageError, options, terminal

if TYPE_CHECKING:
    from ..project.dating import Dated

EXAMPLES = """\
  compatshim scan .
  compatshim scan --era 2020 --device cpu train.py
  compatshim scan --json src > scan.json
"""
#: The worst comes last, next to the prompt.
SECTIONS = {
    "guarded": ("Guarded by the project", "dim"),
    "changed": ("Changed since the project's era", "yellow"),
    "covered": ("Covered", "green"),
    "not_covered": ("Not covered", "red"),
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files, or folders to search")
    parser.add_argument("--json", action="store_true", help="print JSON")
    options.add(parser)


def run(arguments: Namespace) -> int:
    for path in arguments.paths:
        if not os.path.exists(path):
            raise UsageError(f"there is no file or folder {path}")
    given = options.given(arguments)
    options.put_in_force(given)
    project = Codebase(arguments.paths, settings.ERA)
    names_cuda = any(it.kind == hazards.CUDA for _, it in project.hazards)
    answers = verdicts.ask(project.questions(), project.checks(), names_cuda)
    folder = arguments.paths[0] if os.path.isdir(arguments.paths[0]) else os.curdir
    dated = None if settings.ERA else own_era(folder)
    judge = Judge(project, answers, os.path.realpath(folder), dated.era if dated else "")
    findings = judge.findings()
    script = main_script(arguments.paths, relative_to=folder)
    report = {
        "files": len(project.files),
        "versions": {name: version for name, version in answers.versions.items() if version},
        "own_era": dated and {"era": dated.era, "reason": dated.reason},
        "findings": [finding._asdict() for finding in findings],
        "skipped": [{"file": it.file, "reason": it.reason} for it in project.skipped],
        "unchecked": [{"reason": reason, "uses": uses} for reason, uses in judge.unchecked.items()],
        "command": run_line.command(folder, script, settings_file.as_flags(given), project, findings),
    }
    if arguments.json:
        terminal.print_json(report)
    else:
        show_findings(project, findings, judge.unchecked)
        show_verdict(report, findings, script, project.reached_from(os.path.join(folder, script)))
    return int(any(finding.stops_the_run() for finding in findings))


def own_era(folder: str) -> Dated | None:
    from ..project import SetupError, dating

    try:
        return dating.without_the_index(Path(folder).resolve())
    except SetupError:  # Such as a conda file that cannot be read, which does not stop the project.
        return None


def show_findings(project: Codebase, findings: list[Finding], unchecked: dict[str, int]) -> None:
    terminal.print_section("Not read", "yellow", [it[:2] for it in project.skipped if not it.is_a_fault])
    terminal.print_section("Not checked", "yellow", [(terminal.count(n, "use"), why) for why, n in unchecked.items()])
    for status, (title, style) in SECTIONS.items():
        groups: dict[tuple[str, str], list[Finding]] = {}
        for finding in findings:
            if finding.status == status:
                groups.setdefault((finding.name, note(finding)), []).append(finding)
        terminal.print_section(title, style, [(places(group), *cells) for cells, group in groups.items()])


def show_verdict(report: dict[str, Any], findings: list[Finding], script: str, reached: set[str]) -> None:
    totals = [f"{sum(it.status == status for it in findings)} {status.replace('_', ' ')}" for status in SECTIONS]
    totals = [total for total in totals if total != "0 changed"]
    scope = terminal.count(report["files"], "file")
    scope += f" on torch {report['versions']['torch']}" if "torch" in report["versions"] else ""
    text = f"{scope}: {', '.join(reversed(totals)) if findings else 'no broken use was found'}."
    if any(it.status == "changed" for it in findings):
        text += " The project's era is {era}, from {reason}.".format(**report["own_era"])
    elif "torch" in report["versions"] and not settings.ERA and not report["own_era"]:
        text += " No era is set or known, so calls whose meaning has changed were not looked for."
    obstacles = [it for it in findings if it.stops_the_run()]
    lasting = [it for it in obstacles if not (it.flag or it.opt_in)]
    if not obstacles:
        text += " It should run with:"
    elif not lasting:
        text += " It will fail as it is, and should run with:"
    elif script != PLACEHOLDER and not any(os.path.realpath(it.file) in reached for it in lasting):
        text += f" Some scripts will fail. {script} imports none of them by name, and should run with:"
    else:
        text += " It will fail where it reaches what is not covered. Once that is mended, run:"
    print(terminal.paragraph("", text, hang=0))
    print(f"  {terminal.printable(report['command'])}")


def places(group: list[Finding]) -> str:
    first, more = group[0], len(group) - 1
    return (
        f"{first.file}:{first.line}"
        + (f" (cell {first.cell})" if first.cell else "")
        + f" and {more} more" * bool(more)
    )


def note(finding: Finding) -> str:
    if finding.guard:
        return finding.guard
    if finding.name == "torch.load" and finding.status == "covered":
        return finding.reason
    if finding.patch:
        return finding.patch + (" (opt-in)" if finding.opt_in else f" ({finding.off})" if finding.off else "")
    return finding.reason + (f". {finding.remedy}" if finding.remedy else "")
