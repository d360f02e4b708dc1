"""Explain a patch, an error message or a traceback.

Without an argument, or with "-", the text is read from standard input.
Of a log, the final error is judged. Exits 1 if it shows no known fault.
"""

from __future__ import annotations

import io
import re
import sys
from argparse import ArgumentParser, Namespace
from fnmatch import fnmatchcase
from typing import cast

from ..diagnose import declared, logs, remedies, row_symptoms, symptoms
from ..engine.actions import Install
from ..engine.declaration import Change, Patch
from ..engine.rows import Row
from . import UsageError, terminal

EXAMPLES = """\
  compatshim explain torch.autocast_exit
  compatshim explain "No module named 'torch._six'"
  python train.py 2>&1 | compatshim explain
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="TEXT", help="patch ids, globs or an error message")


def run(arguments: Namespace) -> int:
    words = arguments.words if arguments.words not in ([], ["-"]) else [standard_input()]
    if not "".join(words).strip():
        raise UsageError("explain needs a patch id, an error message, or a traceback on standard input")
    faults, matches = named([word.strip() for word in words]), []
    if faults:
        matches = row_symptoms.named(words[0].strip())
    else:
        faults, matches = symptoms.judge(" ".join(words))
    if not faults:
        print("This is no fault that compatshim knows.\n`compatshim scan PATH` looks for broken uses in the code.")
        return 1
    print("\n\n".join(describe(fault, [it.row for it in matches if it.patch is fault]) for fault in faults))
    return 0


def standard_input() -> str:
    if sys.stdin is None:
        return ""
    if sys.stdin.isatty():
        print("Paste the error, then press Ctrl-D.", file=sys.stderr)
    return logs.read_around_last_error(cast(io.BufferedReader, sys.stdin.buffer))


def named(words: list[str]) -> list[Change]:
    """The faults that these ids or globs name; none if the words are a message."""
    if not all(re.fullmatch(r"[\w.*?\[\]!-]{1,80}", word) for word in words):
        return []
    known: list[Change] = [*declared.patches(), *symptoms.unmended()]
    found = [[it for it in known if fnmatchcase(it.id, word) or it.id.startswith(f"{word}.")] for word in words]
    if all(found):
        return list(dict.fromkeys(fault for faults in found for fault in faults))
    if len(words) > 1 or not re.fullmatch(r"[\w.*?-]{1,80}", words[0]):
        return []
    # A name from the code, such as torch.symeig, is explained by the error that it gives.
    owner, _, name = words[0].rpartition(".")
    errors = f"{words[0]}\nNo module named '{words[0]}'\nmodule '{owner}' has no attribute '{name}'"
    by_error = [it for it in symptoms.faults_in(errors) if it.id != "unknown_name"]
    by_call = [it for it in declared.patches() if any(call.name == words[0] for call in it.calls)]
    by_row = map(symptoms.fault_of, row_symptoms.named(words[0]))
    if faults := [*dict.fromkeys([*by_call, *by_row, *by_error])]:
        return faults
    raise UsageError(
        f"no patch matches {words[0]!r}; the nearest is {declared.nearest(words[0], [it.id for it in known])}"
    )


def fields(fault: Change) -> dict[str, str]:
    if not isinstance(fault, Patch):
        requirement = f" `{fault.action.requirement}`" if isinstance(fault.action, Install) else ""
        remedy = fault.remedy + requirement if requirement else re.sub(":$", ".", fault.remedy)
        return {"Fault": fault.fault, "Why": getattr(fault, "why", ""), "Remedy": remedy}
    described = {
        "Fault": fault.fault,
        "Releases": declared.affected_releases(fault),
        "Patch": fault.fix,
        "Remedy": fault.remedy,
        "Upstream": fault.link,
    }
    return {label: text for label, text in described.items() if text}


def describe(fault: Change, matched: list[Row]) -> str:
    rows = {"Here": " ".join(map(row_symptoms.describe, matched))} if matched else {}
    rows.update(fields(fault))
    if not isinstance(fault, Patch):
        kind, rows["Remedy"] = "left alone on purpose", fault.remedy
    else:
        needs_an_era = "COMPATSHIM_ERA" in fault.trial_variables()
        kind = "opt-in" if fault.opt_in else "under an era" if needs_an_era else "on by default"
        rows["Use"] = remedies.how_to_use(fault) or "Start the program with `compatshim run`, or set COMPATSHIM=1."
    lines = [terminal.row(cells, [8], ["dim"]) for cells in rows.items()]
    return "\n".join(
        [
            f"{terminal.paint(fault.id, 'bold')} ({kind})",
            *lines,
            *map(terminal.printable, remedies.lines_to_paste(fault)),
        ]
    )
