"""Prints the plan, and what came of it."""

from __future__ import annotations

import os
import shlex
from pathlib import Path
from typing import Any, Sequence

from ..environment.draft import LOCK
from ..environment.plan import Decision, Plan, Planner
from ..environment.trial import Failure
from ..patches import tables
from ..patches.import_names import distribution_of
from ..project.entry_point import main_script
from . import terminal

_ACTIONS = {"kept": "green", "moved": "yellow", "supplied": "green", "dropped": "red"}


def show_plan(planner: Planner, plan: Plan) -> None:
    dated = planner.dated
    era = f"{dated.era}, from {dated.reason}" if dated else "none: no pin or commit tells. Name one with --era"
    read = ", ".join([*planner.project.found.files, "the imports"])
    terminal.print_table([("Read", read), ("Era", era), ("Python", planner.python.version)])
    print()
    show_decisions(plan.decisions)
    places = {it.package: it.place for it in reversed(plan.unknown)}
    unknown = [(package, f"{places[package]}: {_why_unknown(package)}") for package in sorted(places)]
    terminal.print_section("Imported, and not installed", "red", unknown)


def show_decisions(decisions: Sequence[Decision]) -> None:
    for action, style in _ACTIONS.items():
        rows = [(it.name + it.asked, it.version or "", it.reason) for it in decisions if it.action == action]
        terminal.print_section(
            action.capitalize(),
            style,
            [tuple(filter(None, row)) if action in ("supplied", "dropped") else row for row in rows],
        )


def _why_unknown(package: str) -> str:
    name = distribution_of(package)
    if name in tables.LARGE:
        return f"{name} is large, and neither a requirement nor the main script needs it"
    if name:
        return f"{name} is optional, or cannot be had"
    return tables.DROPPED.get(package, "no requirement lists it, and setup does not guess a name")


def show_outcome(planner: Planner, place: Path, changes: list[Decision], failures: list[Failure]) -> None:
    print()
    if changes:
        terminal.heading("Changed after trying the imports\n")
        show_decisions(changes)
    # The plan has listed what is not installed. It is repeated only where the main script cannot start without it.
    at_start = {it.package for it in planner.project.required_imports() if it.at_start}
    failures = [it for it in failures if it.missing != it.module or it.module in at_start]
    terminal.print_section("Does not import", "red", [(it.module, it.error) for it in failures])
    project = planner.project.folder
    folder = os.path.relpath(place, project) if project in place.parents else str(place)
    print(terminal.printable(f"The environment is {place}; its lock file is {LOCK}. Next:"))
    commands = [
        ["cd", str(project)],
        [f"{folder}/bin/compatshim", "scan", "."],
        [f"{folder}/bin/python", main_script([str(project)], relative_to=str(project))],
    ]
    if any(it.missing for it in failures):
        commands.insert(1, ["uv", "pip", "install", "--python", folder, "MISSING_PACKAGE"])
    for command in commands:
        print(f"  {terminal.printable(shlex.join(command))}")


def document(planner: Planner, plan: Plan, place: Path, failures: list[Failure] | None) -> dict[str, Any]:
    """`failures` is None after a dry run."""
    is_built = failures is not None
    unknown = {it.package: it.place for it in reversed(plan.unknown)}
    return {
        "project": str(planner.project.folder),
        "environment": str(place),
        "built": is_built,
        "lock": str(place / LOCK) if is_built else None,
        "read": planner.project.found.files,
        "python": planner.python.version,
        "torch": plan.versions.get("torch"),
        "era": planner.dated.era if planner.dated else None,
        "era_reason": planner.dated.reason if planner.dated else None,
        "plan": [decision._asdict() for decision in plan.decisions],
        "versions": plan.versions,
        "old": plan.old,
        "unknown_imports": [{"module": package, "place": unknown[package]} for package in sorted(unknown)],
        "import_errors": {it.module: it.error for it in failures or []},
    }
