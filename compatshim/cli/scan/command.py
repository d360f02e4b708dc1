"""List a project's uses that the releases here break.

Reads .py files and notebooks without running them. Each broken use is covered
by a patch, guarded by the project itself, or not covered. Exits 1 if any is
not covered.
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from typing import Sequence

from .. import UsageError, terminal
from . import verdicts
from .project import Finding, Project

EXAMPLES = """\
  compatshim scan .
  compatshim scan train.py notebooks/
  compatshim scan --json src > scan.json
"""
#: The worst comes last, next to the prompt.
SECTIONS = {
    "guarded": ("Guarded by the project", "dim"),
    "covered": ("Covered by a patch", "green"),
    "not_covered": ("Not covered", "red"),
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files, or folders to search")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> int:
    for path in arguments.paths:
        if not os.path.exists(path):
            raise UsageError(f"there is no file or folder {path}")
    project = Project(arguments.paths)
    answers = verdicts.ask(project.questions())
    findings = project.findings(answers.verdicts)
    versions = {name: version for name, version in answers.versions.items() if version}
    if arguments.json:
        terminal.print_json(
            {
                "files": len(project.files),
                "versions": versions,
                "findings": [finding._asdict() for finding in findings],
                "skipped": [skipped._asdict() for skipped in project.skipped],
                "unchecked": [{"reason": reason, "uses": uses} for reason, uses in project.unchecked.items()],
            }
        )
    else:
        show(project, findings, versions)
    return int(any(finding.status == "not_covered" for finding in findings))


def show(project: Project, findings: list[Finding], versions: dict[str, str]) -> None:
    rows = {status: [cells(it) for it in findings if it.status == status] for status in SECTIONS}
    unchecked = [(terminal.count(uses, "use"), reason) for reason, uses in project.unchecked.items()]
    print_section("Not read", "yellow", project.skipped)
    print_section("Not checked", "yellow", unchecked)
    for status, (title, style) in SECTIONS.items():
        print_section(title, style, rows[status])

    releases = ", ".join(f"{name} {version}" for name, version in versions.items())
    totals = ", ".join(f"{len(rows[status])} {status.replace('_', ' ')}" for status in reversed(SECTIONS))
    scope = terminal.count(len(project.files), "file") + (f" on {releases}" if releases else "")
    result = totals if findings else "no broken use was found"
    unread = f"; {len(project.skipped)} not read" if project.skipped else ""
    print(terminal.paragraph("", f"{scope}: {result}{unread}.", hang=0))
    if opt_ins := sorted({str(it.patch) for it in findings if it.status == "covered" and it.opt_in and it.off}):
        print(terminal.paragraph("", f"The opt-in patches need COMPATSHIM_ENABLE={','.join(opt_ins)}", hang=0))


def print_section(title: str, style: str, rows: Sequence[Sequence[str]]) -> None:
    if rows:
        print(terminal.paint(title, style))
        terminal.print_table(rows)
        print()


def cells(finding: Finding) -> tuple[str, str, str]:
    place = f"{finding.file}:{finding.line}" + (f" (cell {finding.cell})" if finding.cell else "")
    if finding.guard:
        note = finding.guard
    elif finding.patch:
        note = finding.patch + (" (opt-in)" if finding.opt_in else f" ({finding.off})" if finding.off else "")
    else:
        note = finding.reason + (f". {finding.remedy}" if finding.remedy else "")
    return place, finding.name, note
