"""Writes the patch reference from the declarations: `python -m compatshim.cli.reference docs/patches.md`."""

from __future__ import annotations

import argparse
from itertools import groupby
from pathlib import Path

from ..diagnose import symptoms
from ..engine import catalogue
from ..engine.declaration import Change
from .explain import fields

INTRODUCTION = """\
# Patch reference

<!-- Generated. Edit the declarations, then run: python -m compatshim.cli.reference docs/patches.md -->

`compatshim explain ID` prints the same text, and `compatshim status` shows which patches your releases need.
A patch is on by default unless it is marked opt-in; name an opt-in patch in `COMPATSHIM_ENABLE`.
"""


def link(id: str) -> str:
    return f"[`{id}`](#{id.replace('.', '').lower()})"


def section(fault: Change, note: str = "") -> str:
    items = [f"- **{label}:** {text}" for label, text in fields(fault).items()]
    return "\n".join([f"### `{fault.id}`\n", *([f"{note}\n"] if note else []), *items, ""])


def render() -> str:
    packages = {
        package: list(patches)
        for package, patches in groupby(catalogue.own_patches(), lambda patch: patch.id.partition(".")[0])
    }
    index = ["| Package | Patches |", "| --- | --- |"]
    sections = []
    for package in sorted(packages, key=lambda name: (not name.startswith("torch"), name.lower())):
        links = [link(patch.id) + (" (opt-in)" if patch.opt_in else "") for patch in packages[package]]
        index.append(f"| {package} | {', '.join(links)} |")
        sections += [
            f"## {package}\n",
            *(section(patch, "Opt-in." if patch.opt_in else "") for patch in packages[package]),
        ]
    index.append(
        f"| [Left alone](#left-alone-on-purpose) | {', '.join(link(fault.id) for fault in symptoms.unmended())} |\n"
    )
    return "\n".join(
        [INTRODUCTION, *index, *sections, "## Left alone on purpose\n", *map(section, symptoms.unmended())]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.parse_args().file.write_text(render(), encoding="utf-8")
