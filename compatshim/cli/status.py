"""Show the releases here, and the state of every patch.

The installed targets are imported, in another process, so the states are real.
"""

from __future__ import annotations

import platform
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from typing import Any

from .. import __version__, kernel
from ..diagnose import declared
from ..engine import control, versions
from ..engine.state import INTERPRETER
from ..isolation import isolated, worker
from . import terminal
from .routes import routes

EXAMPLES = """\
  compatshim status
  compatshim status --json
"""
STYLES = {"applied": "green", "on": "green", "failed": "red", "disabled": "yellow", "waiting": "dim", "skipped": "dim"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> int:
    declared.patches()  # For the warnings about plugins and globs, which the other process keeps to itself.
    report = {
        "compatshim": __version__,
        "executable": sys.executable,
        "activation": routes(),
        "instruction_set": kernel.instruction_set(),
        **isolated.call_past_fatal_imports(import_targets),
    }
    (terminal.print_json if arguments.json else show)(report)
    return int(any(patch["state"] == "failed" for patch in report["patches"]))


def import_targets(importer: worker.Importer) -> dict[str, Any]:
    patches = {patch.id: patch for patch in declared.patches()}
    targets = sorted({patch.target for patch in patches.values()} - {INTERPRETER})
    obstacles, errors = {}, {}
    for target in targets:
        package = target.partition(".")[0]
        try:
            if declared.is_installed(package):
                importer(target)
            else:
                obstacles[target] = f"{package} is not installed"
        except Exception as error:
            obstacles[target], errors[target] = f"{target} fails to import", worker.summary(error)
    states = [status._asdict() for status in control.status()]
    for state in states:
        if state["state"] == "waiting":
            state["reason"] = obstacles.get(patches[state["id"]].target, state["reason"])
    packages = sorted({target.partition(".")[0] for target in targets})
    detected = {name: versions.detect(name) or ("unknown" if name in sys.modules else None) for name in packages}
    return {
        "versions": {INTERPRETER: platform.python_version(), **detected},
        "import_errors": errors,
        "patches": states,
    }


def show(report: dict[str, Any]) -> None:
    terminal.heading(f"compatshim {report['compatshim']}")
    releases = {name: version or "not installed" for name, version in report["versions"].items()}
    releases.update({name: f"fails to import: {error}" for name, error in report["import_errors"].items()})
    kernel_text = report["instruction_set"] or "not built; plain torch operations stand in"
    terminal.print_table([("executable", report["executable"]), *releases.items(), ("kernel", kernel_text)])

    terminal.heading("\nActivation")
    rows = [(it["route"], "on" if it["on"] else "off", it["reason"]) for it in report["activation"]]
    terminal.print_table(rows, STYLES)

    terminal.heading("\nPatches, once the shim is on" if not any(it[1] == "on" for it in rows) else "\nPatches")
    rows = [(it["id"], it["state"], shortened(it, report["versions"])) for it in report["patches"]]
    terminal.print_table(rows, STYLES)
    print("\n" + ", ".join(f"{number} {state}" for state, number in Counter(row[1] for row in rows).most_common()))


def shortened(patch: dict[str, str], detected: dict[str, str | None]) -> str:
    """Without the id and the version, which are on the screen already, a reason fits on its line."""
    package = patch["id"].partition(".")[0]
    reason = (
        patch["reason"].replace(f"={patch['id']}", "").replace(f"{package} {detected.get(package)}", "this release")
    )
    return "not installed" if reason == f"{package} is not installed" else reason
