"""Prove on this machine which faults are mended.

Each patch's reproducer runs in fresh processes, without the shim and with it.
Opt-in patches are switched on for their trial. Exits 1 if any is broken.
"""

from __future__ import annotations

import os
import traceback
from argparse import ArgumentParser, Namespace
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor, wait
from fnmatch import fnmatchcase
from typing import Iterator, NamedTuple, Sequence

from ..diagnose import declared
from ..engine import control, selection
from ..engine.declaration import Patch, Unavailable
from ..isolation import isolated, worker
from . import UsageError, options, terminal

EXAMPLES = """\
  compatshim doctor
  compatshim doctor torch.batch_norm 'mxnet.*'
  compatshim doctor --json > doctor.json
"""
STYLES = {"fixed": "green", "unaffected": "dim", "unavailable": "yellow", "broken": "red"}
#: Each process may hold a copy of torch.
MOST_PROCESSES = 4


class Trial(NamedTuple):
    error: str = ""
    #: The error is that a package or a system library is missing.
    unavailable: bool = False
    state: str = ""
    reason: str = ""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("globs", nargs="*", metavar="GLOB", help="patch ids or globs; by default all")
    parser.add_argument("--json", action="store_true", help="print JSON, at the end")
    parser.add_argument(
        "--timeout",
        type=options.seconds,
        default=60,
        metavar="SECONDS",
        help="the limit for each process (default: 60)",
    )


def run(arguments: Namespace) -> int:
    patches = matching(arguments.globs)
    widths = max(len(patch.id) for patch in patches), max(map(len, STYLES))
    results = []
    for patch, verdict, reason in examine(patches, arguments.timeout):
        results.append({"id": patch.id, "verdict": verdict, "reason": reason})
        if not arguments.json:
            print(terminal.row([patch.id, verdict, reason], widths, ["", STYLES[verdict]], indent=0), flush=True)
    totals = Counter(result["verdict"] for result in results)
    if arguments.json:
        terminal.print_json({"patches": results})
    else:
        print("\n" + ", ".join(f"{totals[verdict]} {verdict}" for verdict in STYLES if totals[verdict]))
    return int(totals["broken"] > 0)


def examine(patches: list[Patch], limit: float) -> Iterator[tuple[Patch, str, str]]:
    trials: dict[str, list[Future[Trial]]] = {}
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_PROCESSES)) as pool:
        try:
            for patch in patches:
                if patch.if_missing or declared.is_installed(declared.package_of(patch)):
                    both = {"COMPATSHIM": "0"}, {**isolated.enabling(patch.id), **patch.trial_variables()}
                    trials[patch.id] = [pool.submit(try_out, patch.id, limit, variables) for variables in both]
            for patch in patches:
                if patch.id in trials:
                    yield (patch, *judge(patch, *(trial.result() for trial in trials[patch.id])))
                else:
                    yield patch, "unavailable", f"{declared.package_of(patch)} is not installed"
        finally:
            under_way = [trial for pair in trials.values() for trial in pair if not trial.cancel()]
            while wait(under_way, timeout=0.05).not_done:  # A trial may be just about to start its process.
                isolated.kill_all()


def judge(patch: Patch, stock: Trial, shim: Trial) -> tuple[str, str]:
    if shim.unavailable and stock.error:
        return "unavailable", shim.error
    if shim.error:
        state = f"the patch is {shim.state} ({shim.reason}); " if shim.state not in ("", "applied") else ""
        return "broken", f"{state}{'' if stock.error else 'only with the shim: '}{shim.error}"
    if shim.state == "skipped":
        return "unaffected", shim.reason
    if not stock.error:
        return "unaffected", "passes without the shim"
    return "fixed", ("opt-in; " if patch.opt_in and selection.why_off(patch) else "") + f"was {stock.error}"


def try_out(id: str, limit: float, variables: dict[str, str]) -> Trial:
    outcome = isolated.call(reproduce, id, seconds=limit, variables=variables)
    return Trial(f"a process that {outcome.failure}") if outcome.failure else outcome.answer


def reproduce(id: str) -> Trial:
    patch = next(patch for patch in declared.patches() if patch.id == id)
    trial = Trial()
    try:
        patch.reproducer()
    except Unavailable as missing:
        trial = Trial(str(missing) or "the reproducer cannot run here", unavailable=True)
    except Exception as error:
        trial = Trial(describe(error), unavailable=something_is_missing(error))
    status = next(status for status in control.status() if status.id == id)
    return trial._replace(state=status.state, reason=status.reason)


def describe(error: Exception) -> str:
    if isinstance(error, AssertionError) and not str(error):
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return f"a wrong result ({os.path.basename(frame.filename)}:{frame.lineno})"
    return worker.summary(error)


def something_is_missing(error: Exception) -> bool:
    if isinstance(error, ModuleNotFoundError):
        return "." not in (error.name or ".")  # A missing submodule is a fault of its package.
    return isinstance(error, (ImportError, OSError)) and "cannot open shared object file" in str(error)


def matching(globs: Sequence[str]) -> list[Patch]:
    """A package's name stands for all its patches. A glob that matches nothing is a usage error."""
    known = declared.patches()
    chosen = set()
    for glob in filter(None, (part.strip() for part in ",".join(globs).split(","))):
        found = [patch.id for patch in known if fnmatchcase(patch.id, glob) or patch.id.startswith(f"{glob}.")]
        if not found:
            nearest = declared.nearest(glob, [it.id for it in known])
            raise UsageError(f"no patch matches {glob!r}; the nearest is {nearest}")
        chosen.update(found)
    return [patch for patch in known if patch.id in chosen or not chosen]
