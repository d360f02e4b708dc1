"""Picks the script that a project is most likely started with."""

from __future__ import annotations

import os
import re
from typing import Sequence

from ..source import sources

PLACEHOLDER = "SCRIPT.py"
#: The likeliest names first.
_NAMES = [
    r"train",
    r"main",
    r"(main|run|pre)?_?(pre)?train\w*",
    r"(main|run)\w*",
    r"execute|\w+_(train|main)",
    r"__main__",
]


def main_script(paths: Sequence[str], relative_to: str = ".") -> str:
    """A placeholder if there is no telling."""
    scripts = [file for file in sources.files_in(paths, []) if file.endswith(".py")]
    ranked = [
        (os.path.relpath(script, relative_to).count(os.sep), rank, script)
        for script in scripts
        for rank, pattern in enumerate(_NAMES)
        if re.fullmatch(pattern, os.path.basename(script)[:-3])
    ]
    chosen = min(ranked)[2] if ranked else scripts[0] if len(scripts) == 1 else None
    if chosen is None:
        return PLACEHOLDER
    path = os.path.relpath(chosen, relative_to)
    return os.path.join(".", path) if path.startswith("-") else path
