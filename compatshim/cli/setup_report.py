"""Prints the plan, and what came of it."""

from __future__ import annotations

import os
import shlex
from typing import Any, Sequence

from ..environment.commands import python_in
from ..environment.lock import LOCK
from ..environment.plan import Decision
from ..environment.setup import Setup
from ..environment.trial import FailedImport
from ..era import parse_era
from ..patches import known
from ..project.evidence import series_on
from . import terminal

_ACTIONS = {"kept": "green", "moved": "yellow", "built": "yellow", "supplied": "green", "dropped": "red"}


def show_plan(setup: Setup) -> None:
    read = ", ".join([*setup.project.found.files, "the imports"])
    terminal.print_table([("Read", read), *_era_rows(setup), ("Python", setup.python.version)])
    print()
    show_decisions(setup.plan.decisions)
    places = _unknown_imports(setup)
    unknown = [(package, f"{places[package]}: {_why_unknown(package)}") for package in sorted(places)]
    terminal.print_section("Imported, and not installed", "red", unknown)
    if not setup.choices.build and (setup.plan.origins or setup.plan.own_builds.are_any()):
        print("To run the project's own build, and to build its dependencies from source:")
        print(f"  {terminal.printable(_build_command(setup))}\n")
    for warning in setup.plan.warnings:
        terminal.complain(warning)


def _era_rows(setup: Setup) -> list[tuple[str, str]]:
    dated = setup.dated
    if not dated:
        is_chosen = "era" in setup.choices.settings
        return [("Era", "none, as asked" if is_chosen else "none: nothing shows that it is old. Name one with --era")]
    rows = [("Era", f"{dated.era}, from {dated.reason}")]
    if parse_era(dated.era).too_early:
        rows.append(("", "That is before the oldest recorded release: it acts as torch 1.0, with a few older idioms."))
    for piece, counts in dated.evidence:
        verdict = "" if counts else ", overruled"
        rows.append(("", f"- {piece.what}: torch {_span(piece.earliest, piece.latest)}{verdict}"))
    if dated.limits:
        advice = "A run stops where those give different values; --era settles it."
        rows.append(("", f"It may be for torch {_span(*dated.limits)}. {advice}"))
    return rows


def _span(earliest: Any, latest: Any) -> str:
    return " to ".join(dict.fromkeys([series_on(earliest), series_on(latest)]))


def _build_command(setup: Setup) -> str:
    is_elsewhere = setup.place != setup.project.folder / ".venv"
    place = ["--env", str(setup.place)] if is_elsewhere else []
    return shlex.join(["compatshim", "setup", "--build", *place, str(setup.project.folder)])


def _unknown_imports(setup: Setup) -> dict[str, str]:
    return {it.package: it.place for it in reversed(setup.plan.unknown)}


def show_decisions(decisions: Sequence[Decision]) -> None:
    for action, style in _ACTIONS.items():
        rows: list[tuple[str, ...]] = []
        for it in decisions:
            if it.action == action:
                has_versions = action in ("kept", "moved")
                rows.append(
                    (it.name + it.asked, it.version or "", it.reason)
                    if has_versions
                    else (it.name + it.asked, it.reason)
                )
        terminal.print_section(action.capitalize(), style, rows)


def _why_unknown(package: str) -> str:
    name = known.distribution_of(package)
    if not name:
        return "no requirement lists it, and setup does not guess a name. If you know it, add --with NAME"
    if known.facts_of(name).is_large:
        return f"{name} is large, and neither a requirement nor the main script needs it"
    return f"{name} is optional, or cannot be had"


def show_outcome(setup: Setup, changes: list[Decision], failures: list[FailedImport]) -> None:
    print()
    if changes:
        terminal.heading("Changed after trying the imports\n")
        show_decisions(changes)
    terminal.print_section("Does not build", "red", list(setup.build_errors.items()))
    # The plan has listed what is not installed. It is repeated only where the main script cannot start without it.
    at_start = {it.package for it in setup.project.required_imports() if it.at_start}
    failures = [it for it in failures if not it.is_absent or it.module in at_start]
    terminal.print_section("Does not import", "red", [(it.module, it.error) for it in failures])
    project, place, script = setup.project.folder, setup.place, setup.project.script
    python = os.path.relpath(python_in(place), project) if project in place.parents else str(python_in(place))
    print(terminal.printable(f"The environment is {place}; its lock file is {LOCK}. Next:"))
    elsewhere = [] if place == project / ".venv" else ["--env", str(place)]
    for command in ["cd", str(project)], ["compatshim", "try", *elsewhere, script], [python, script]:
        print(f"  {terminal.printable(shlex.join(command))}")


def document(setup: Setup, failures: list[FailedImport] | None) -> dict[str, Any]:
    """`failures` is None after a dry run."""
    plan, dated, is_built = setup.plan, setup.dated, failures is not None
    evidence = [
        {"what": it.what, "earliest": str(it.earliest), "latest": str(it.latest), "counts": counts}
        for it, counts in (dated.evidence if dated else ())
    ]
    return {
        "project": str(setup.project.folder),
        "environment": str(setup.place),
        "built": is_built,
        "lock": str(setup.place / LOCK) if is_built else None,
        "read": setup.project.found.files,
        "python": setup.python.version,
        "torch": plan.versions.get("torch"),
        "era": dated and dated.era,
        "era_reason": dated and dated.reason,
        "era_limits": setup.choices.settings.get("era_limits"),
        "era_evidence": evidence,
        "plan": [decision._asdict() for decision in plan.decisions],
        "versions": plan.versions,
        "old": plan.old,
        "warnings": plan.warnings,
        "unknown_imports": [
            {"module": name, "place": place} for name, place in sorted(_unknown_imports(setup).items())
        ],
        "import_errors": {it.module: it.error for it in failures or []},
        "build_errors": setup.build_errors,
    }
