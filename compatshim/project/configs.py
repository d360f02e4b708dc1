"""Finds the project's files that its configuration files name, by a dotted path or by a registered class."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Iterator

from ..source import sources
from .own_modules import OwnModules

_CONFIGS = ("*", "conf*/**/*", "cfg*/**/*", "options/**/*", "*/conf*/**/*")
_LARGEST = 200_000
_NAMED = re.compile(r"""\b(?:_?target_?|type|class(?:_name|_path)?|module|arch)["']?\s*:\s*["']?([A-Za-z_][\w.]*)""")


def files_named_in_configs(folder: str, scripts: list[str]) -> set[str]:
    """`scripts` are all of the folder's. Returns real paths."""
    names = {name for text in _configs_in(Path(folder)) for name in _NAMED.findall(text)}
    if not names:
        return set()
    own, asker = OwnModules(scripts, [folder]), os.path.join(folder, "__main__.py")
    found = [file for name in names if "." in name for file in own.files_of(name.rpartition(".")[0], asker) or []]
    for script in scripts:
        classes = re.findall(rb"^@.*register.*\r?\nclass (\w+)", sources.content_of(script), re.MULTILINE)
        if not names.isdisjoint(map(bytes.decode, classes)):
            found.append(script)
    return set(map(os.path.realpath, found))


def _configs_in(folder: Path) -> Iterator[str]:
    for file in {
        file
        for pattern in _CONFIGS
        for file in folder.glob(pattern)
        if not file.parts[len(folder.parts)].startswith(".")
    }:
        if file.suffix in (".yaml", ".yml", ".json") and file.is_file() and file.stat().st_size < _LARGEST:
            yield sources.content_of(str(file)).decode(errors="replace")
