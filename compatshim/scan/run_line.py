"""Writes the command that should run a scanned project."""

from __future__ import annotations

import os
import shlex
import sys

from ..engine import settings
from ..era import parse_era
from ..project.code import Codebase
from ..source import hazards
from ..startup import installer
from .findings import Finding


def command(folder: str, script: str, given: dict[str, str], project: Codebase, findings: list[Finding]) -> str:
    """`given` holds the flags of this scan, with their values."""
    flags = dict(given)
    wanted = {it.flag for it in findings if it.flag and it.status in ("not_covered", "changed")}
    flags.update(sorted(wanted, key=lambda flag: (not flag[1].isupper(), flag)))  # A real folder beats the placeholder.
    if eras := [value for flag, value in wanted if flag == "--era"]:
        flags["--era"] = min(eras, key=lambda era: parse_era(era).day)
    python = sys.executable
    if python.startswith(os.path.join(os.path.abspath(folder), "")):
        python = os.path.relpath(python, folder)

    words = [python]
    if flags or not _is_always_on():
        words += ["-m", "compatshim", "run", *(word for flag in flags.items() for word in flag)]
    if _needs_the_launcher(project, os.path.join(folder, script)):
        words += ["-m", "torch.distributed.launch", "--nproc_per_node", "1"]
    line = shlex.join([*words, script])
    if opt_ins := sorted({str(it.patch) for it in findings if it.status == "covered" and it.opt_in and it.off}):
        enabled = filter(None, [settings.INHERITED.get("COMPATSHIM_ENABLE"), *opt_ins])
        line = f"COMPATSHIM_ENABLE={shlex.quote(','.join(enabled))} {line}"
    return line if os.path.samefile(folder, os.curdir) else f"cd {shlex.quote(os.path.abspath(folder))} && {line}"


def _is_always_on() -> bool:
    try:
        return bool(installer.installed_files())
    except installer.InstallError:
        return False


def _needs_the_launcher(project: Codebase, script: str) -> bool:
    return any(
        it.kind == hazards.LOCAL_RANK and not it.guarded and os.path.abspath(place.file) == os.path.abspath(script)
        for place, it in project.hazards
    )
