"""Look for what will stop a project here, without running it.

Reads .py files and notebooks. Each broken use is covered by a patch, guarded
by the project itself, or not covered. Exits 1 if it finds a blocker; only
`compatshim try` shows that there is none. Name one script to judge only what
that imports.
"""

from __future__ import annotations

import os
import shlex
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from .. import era
from ..engine import settings
from ..startup import settings_file
from . import UsageError, options, terminal

if TYPE_CHECKING:
    from ..scan.findings import Finding
    from ..scan.forecast import Forecast

EXAMPLES = """\
  compatshim scan .
  compatshim scan --era 2020 --device cpu train.py
  compatshim scan --json src > scan.json
"""
#: In the order of printing: the title, the colour, and the words for the totals.
SECTIONS = {
    "not_covered": ("Not covered", "red", "not covered"),
    "off": ("Covered by a patch that is off", "red", "switched off"),
    "open": ("On a branch that may never run", "yellow", "on a branch that may never run"),
    "changed": ("Changed since the project's era", "yellow", "changed"),
    "covered": ("Covered", "green", "covered"),
    "guarded": ("Guarded by the project", "dim", "guarded"),
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files, or folders to search")
    parser.add_argument("--json", action="store_true", help="print JSON")
    options.add(parser)


def run(arguments: Namespace) -> int:
    from ..scan.forecast import forecast

    for path in arguments.paths:
        if not os.path.exists(path):
            raise UsageError(f"there is no file or folder {path}")
    given = options.given(arguments)
    options.put_in_force(given)
    if "era" in given:
        era.activate()  # So that each patch can tell whether it holds.
    found = forecast(arguments.paths, settings_file.as_flags(given))
    if arguments.json:
        report = {
            "files": len(found.code.files),
            "unreached": found.unreached,
            "versions": found.versions,
            "own_era": found.dated and {"era": found.dated.era, "reason": found.dated.reason},
            "findings": [finding._asdict() for finding in found.findings],
            "skipped": [{"file": it.file, "reason": it.reason} for it in found.code.skipped],
            "unchecked": [{"reason": reason, "uses": uses} for reason, uses in found.unchecked.items()],
            "command": found.command,
        }
        terminal.print_json(report)
    else:
        show_findings(found)
        show_verdict(found)
    return int(any(finding.stops_the_run() for finding in found.findings))


def section_of(finding: Finding) -> str:
    if not finding.fails_if_reached():
        return finding.status
    if not finding.certain:
        return "open"
    return "off" if finding.status == "covered" else finding.status


def show_findings(found: Forecast) -> None:
    for section, (title, style, _) in SECTIONS.items():
        groups: dict[tuple[str, str], list[Finding]] = {}
        for finding in found.findings:
            if section_of(finding) == section:
                groups.setdefault((finding.name, note(finding)), []).append(finding)
        terminal.print_section(title, style, [(places(group), *cells) for cells, group in groups.items()])
    terminal.print_section("Not read", "yellow", [it[:2] for it in found.code.skipped if not it.is_a_fault])
    unchecked = [(terminal.count(uses, "use"), why) for why, uses in found.unchecked.items()]
    terminal.print_section("Not checked", "yellow", unchecked)


def show_verdict(found: Forecast) -> None:
    from ..project.entry_point import PLACEHOLDER

    sections = list(map(section_of, found.findings))
    totals = [f"{sections.count(name)} {words}" for name, (_, _, words) in SECTIONS.items() if name in sections]
    scope = terminal.count(len(found.code.files), "file")
    if "torch" in found.versions:
        scope += f" on torch {found.versions['torch']}"
    text = f"{scope}: {', '.join(totals) or 'no broken use'}."
    if found.unreached and found.script != PLACEHOLDER:
        text += f" {found.script} does not reach {terminal.count(found.unreached, 'other file')} by name."
    if found.dated and "changed" in sections:
        text += f" The project's era is {found.dated.era}, from {found.dated.reason}."
    elif "torch" in found.versions and not settings.ERA and not found.dated:
        text += " No era is set or known, so calls whose meaning has changed were not looked for."
    print(terminal.paragraph("", f"{text} {outlook(found, found.script != PLACEHOLDER)}", hang=0))
    print(f"  {terminal.printable(found.command)}")


def outlook(found: Forecast, has_a_script: bool) -> str:
    blockers = [it for it in found.findings if it.stops_the_run()]
    lasting = [it for it in blockers if not (it.flag or it.opt_in)]
    to_be_sure = f"Only running shows more: `compatshim try {shlex.quote(found.script)}`. The command is:"
    if not blockers:
        return f"It found no blocker. {to_be_sure}"
    if not lasting:
        return f"It will fail as it is; the flags below lift what it found. {to_be_sure}"
    if has_a_script and not any(os.path.realpath(it.file) in found.reached for it in lasting):
        return f"Some scripts will fail, but {found.script} imports none of them. {to_be_sure}"
    return "It will fail where it reaches those lines; `compatshim try` may find a remedy. After that, run:"


def places(group: list[Finding]) -> str:
    first = group[0]
    text = f"{first.file}:{first.line} (cell {first.cell})" if first.cell else f"{first.file}:{first.line}"
    return f"{text} and {len(group) - 1} more" if len(group) > 1 else text


def note(finding: Finding) -> str:
    if finding.guard:
        return finding.guard
    if finding.name == "torch.load" and finding.status == "covered":
        return finding.reason
    if finding.patch:
        return finding.patch + (" (opt-in)" if finding.opt_in else f" ({finding.off})" if finding.off else "")
    return finding.reason + (f". {finding.remedy}" if finding.remedy else "")
