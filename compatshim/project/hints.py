"""Reads what a project says of its dependencies outside its lists: in its instructions and in its code."""

from __future__ import annotations

import re
import shlex
from pathlib import Path

from ..patches import tables
from ..patches.import_names import distribution_of
from ..source import sources
from .needs import Needs, parse

_INSTRUCTIONS = ("*.md", "*.rst", "*.sh", "Dockerfile*", "docker/*", "docs/[Ii][Nn][Ss][Tt][Aa][Ll][Ll]*")
_INSTALL_COMMAND = re.compile(r"\b(pip3?|conda|mamba) +install +((?:\\\n|[^`\n&|;#])*)")
_TAKES_A_VALUE = {"-r", "-e", "-f", "-c", "-t", "--requirement", "--editable", "--find-links", "--target"}
_OTHER_INDEX = ("-i", "--index-url", "--extra-index-url")
_PIN = re.compile(r"(?<![\w./-])([A-Za-z][\w.-]*)==?(\d+\.[\w.+]*\w)")
_LISTED_PIN = re.compile(r"^[\s*`+-]*([A-Za-z][\w.-]*)`?(?: *==? *|:? +\(?v?)(\d+\.[\w.+]*\w)[`)\s]*$", re.MULTILINE)
_ASSERTED_PIN = re.compile(r"""^assert +(\w+)\.__version__ *== *["'](\d[\w.]*)["']""", re.MULTILINE)


def read(needs: Needs) -> None:
    for script in sources.files_in([str(needs.folder)], []):
        file = Path(script)
        if file.suffix == ".py" and file.is_file():
            _read_code(needs, file)
    for pattern in _INSTRUCTIONS:
        for file in sorted(filter(Path.is_file, needs.folder.glob(pattern))):
            _read_instructions(needs, file)


def _read_code(needs: Needs, file: Path) -> None:
    text = needs.read(file)
    for package, version in _ASSERTED_PIN.findall(text):
        _hint(needs, f"{distribution_of(package) or package}=={version}", file)
    for name, (call, bound) in tables.OLD_CALLS.items():
        if re.search(call, text):
            _hint(needs, name + bound, file)


def _read_instructions(needs: Needs, file: Path) -> None:
    text = needs.read(file)
    commands = _INSTALL_COMMAND.findall(text)
    pins = [pin for _, arguments in commands for pin in _PIN.findall(arguments)]
    for name, version in pins + _LISTED_PIN.findall(text):
        _hint(needs, f"{name}=={version}", file)
    for program, arguments in commands:
        if program.startswith("pip"):  # Conda's names may mean other packages on PyPI.
            for word in _packages_among(arguments):
                if need := parse(word, needs.label(file)):
                    needs.named.add(need.name)


def _packages_among(arguments: str) -> list[str]:
    try:
        words = shlex.split(arguments)
    except ValueError:
        return []
    if any(word.partition("=")[0] in _OTHER_INDEX for word in words):  # The name may be somebody else's on ours.
        return []
    return [word.strip() for before, word in zip(["", *words], words) if before not in _TAKES_A_VALUE]


def _hint(needs: Needs, text: str, file: Path) -> None:
    if need := parse(text, needs.label(file)):
        needs.hints.append(need._replace(optional=True))
