"""Picks the script that a project is most likely started with."""

from __future__ import annotations

import os
import re
from pathlib import Path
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
_SIDE_SCRIPT = re.compile(r"setup|prep|process|download|convert|extract|data|eval|test|submitit")
_COMMAND = re.compile(r"\b(?:python[\d.]*|torchrun|deepspeed|accelerate launch)\s(?:\\\n|[^\n`])*?([\w./-]+\.py)\b.*")


def main_script(paths: Sequence[str], relative_to: str = ".") -> str:
    """Returns the script that the README trains with, else the likeliest by its name, else a placeholder."""
    files = sources.files_in(paths, [])
    scripts = [os.path.relpath(file, relative_to) for file in files if file.endswith(".py")]
    shown, shown_for_training = _in_the_readme(Path(relative_to), scripts)
    choices = [*_by_name(shown_for_training), *shown_for_training, *_by_name(shown), *_by_name(scripts), *shown]
    if not choices and len(scripts) != 1:
        return PLACEHOLDER
    path = (choices or scripts)[0]
    return os.path.join(".", path) if path.startswith("-") else path


def _by_name(scripts: list[str]) -> list[str]:
    ranked = [
        (script.count(os.sep), rank, script)
        for script in scripts
        for rank, pattern in enumerate(_NAMES)
        if re.fullmatch(pattern, os.path.basename(script)[:-3])
    ]
    return [script for _, _, script in sorted(ranked)]


def _in_the_readme(folder: Path, scripts: list[str]) -> tuple[list[str], list[str]]:
    """Returns the scripts that the README's commands start, and those of them that it starts for training."""
    shown, for_training = [], []
    for readme in filter(Path.is_file, sorted(folder.glob("[Rr][Ee][Aa][Dd][Mm][Ee]*"))):
        for section in re.split(r"\n(?=##+ )", readme.read_text(encoding="utf-8", errors="replace")):
            for command in _COMMAND.finditer(section):
                script = os.path.normpath(command[1])
                if script in scripts and not _SIDE_SCRIPT.search(os.path.basename(script)):
                    shown.append(script)
                    if re.search(r"(?i)train(?!ed)|fine-?tun", section.partition("\n")[0] + script):
                        for_training.append(script)
    return shown, for_training
