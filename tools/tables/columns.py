"""python -m tools.tables.columns [PACKAGE ...]: checks the release of each handwritten row against real releases.

It prints the rows that a release contradicts. The answers are cached, so only new rows cost an install.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from compatshim.kit import release

from . import rows
from .column_releases import COLUMN_SERIES
from .record import CACHE, QUIET, install
from .releases import DISTRIBUTIONS, Stack, pinned
from .rows import Row

ANSWERS = CACHE / "forms.json"
#: The first row is about the parent's attribute. The others are for a gap between the listed releases.
UNCHECKED = {"scipy.misc", "torch.cuda.amp.grad_scaler.OptState", "torch.distributed.distributed_c10d._get_global_rank"}
#: Release -> form -> whether the release has it.
Answers = dict[str, dict[str, "bool | None"]]


def form_of(row: Row) -> str:
    return f"{row.section}.{row.subject}"


def releases_in(stack: Stack) -> dict[str, str]:
    return pinned(stack) if stack.pins else {"python": stack.python}


def ask(python: Path, asked: list[Row]) -> list[bool | None]:
    with tempfile.TemporaryDirectory() as folder:
        forms, output = Path(folder, "forms.json"), Path(folder, "output.json")
        forms.write_text(json.dumps([[row.section, row.kind, row.subject, row.successor] for row in asked]))
        command = [python, "-I", Path(__file__).with_name("forms.py"), forms, output]
        subprocess.run(command, cwd=folder, env={**os.environ, **QUIET}, stdin=subprocess.DEVNULL, check=True)
        return json.loads(output.read_text())


def ask_series(stacks: list[Stack], tables: dict[str, list[Row]], answers: dict[str, Answers]) -> None:
    """The stacks share an environment, so one that is skipped must still be installed before a later one."""
    folder, waiting = CACHE / "environment-columns", []
    shutil.rmtree(folder, ignore_errors=True)
    for stack in stacks:
        waiting.append(stack)
        unknown = [
            (known, row)
            for package, number in releases_in(stack).items()
            for known in [answers.setdefault(package, {}).setdefault(number, {})]
            for row in tables.get(package, ())
            if form_of(row) not in known
        ]
        if unknown:
            print("asking", stack.pins or stack.python, file=sys.stderr, flush=True)
            while waiting:
                python = install(waiting.pop(0), folder)
            if "--no-deps" in stack.pins:  # torchvision's extension would crash on a neighbouring torch.
                for extension in folder.glob("lib/*/site-packages/torchvision/*.so"):
                    extension.unlink()
            for (known, row), answer in zip(unknown, ask(python, [row for _, row in unknown])):
                known[form_of(row)] = answer
            ANSWERS.write_text(json.dumps(answers))
    shutil.rmtree(folder, ignore_errors=True)


def contradiction(row: Row, answers: Answers) -> str | None:
    """What the releases on either side of the row's own say, unless that agrees with the row."""
    seen = [(number, known.get(form_of(row))) for number, known in answers.items()]
    seen = sorted([it for it in seen if it[1] is not None], key=lambda it: release(it[0]))
    is_new_form, boundary = row.release.startswith("<"), release(row.release.lstrip("<"))
    before = [has for number, has in seen if release(number) < boundary]
    after = [has for number, has in seen if release(number) >= boundary]
    if before[-1:] != [is_new_form] and after[:1] != [not is_new_form]:
        return None
    having = [number for number, has in seen if has]
    if not having and row.kind == "method":  # It was a subclass's, or came through `__getattr__`.
        return None
    return f"it is in {', '.join(having)}" if having else "no release has it"


def main(packages: list[str]) -> int:
    if unknown := set(packages) - {*DISTRIBUTIONS, "python"}:
        sys.exit(f"no releases are listed for {', '.join(sorted(unknown))}")
    CACHE.mkdir(parents=True, exist_ok=True)
    tables = {package: rows.handwritten(package) for package in packages}
    answers = json.loads(ANSWERS.read_text()) if ANSWERS.exists() else {}
    for stacks in COLUMN_SERIES:
        ask_series(stacks, tables, answers)
    faults = [
        f"{form_of(row)} says {row.release}, but {fault}"
        for package, table in tables.items()
        for row in table
        if form_of(row) not in UNCHECKED and (fault := contradiction(row, answers.get(package, {})))
    ]
    print(*faults, f"{len(faults)} of {sum(map(len, tables.values()))} rows are contradicted", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or [*DISTRIBUTIONS, "python"]))
