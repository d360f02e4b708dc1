"""Reads what a project says of its dependencies outside its lists: in its instructions and in its code."""

from __future__ import annotations

import glob
import os
import re
import shlex
from pathlib import Path
from typing import Iterator

from ..patches import known
from .needs import Need, Needs, from_git_line, from_wheel_address, parse

_INSTRUCTIONS = ("*.md", "*.rst", "*.sh", "Dockerfile*", "docker/*", "docs/[Ii][Nn][Ss][Tt][Aa][Ll][Ll]*")
_INSTALL_COMMAND = re.compile(
    r"(?m)(^[ \t$>!]*|`|&& *|\b)(?:python3? -m |sudo )?(pip3?|conda|mamba|mim) +install +"
    r"((?:\\\n|(?<=\S)#|[^`\n&|;#])*)"
)
_TAKES_A_VALUE = {"-r", "-f", "-c", "-t", "--requirement", "--find-links", "--target", "--constraint", "--prefix"}
_OTHER_INDEX = ("-i", "--index-url", "--extra-index-url")
_PIN = re.compile(r"""(?<![\w./-])([A-Za-z][\w.-]*)(==?|[<>~]=)(\d+\.[\w.+*]*[\w*](?:,[<>=!]+[\d.]+)*)""")
_LISTED_PIN = re.compile(r"^[\s*`+-]*([A-Za-z][\w.-]*)`?(?: *==? *|:? +\(?v?)(\d+\.[\w.+]*\w)[`)\s]*$", re.MULTILINE)
_ASSERTED_PIN = re.compile(r"""^assert +(\w+)\.__version__ *== *["'](\d[\w.]*)["']""", re.MULTILINE)
_COMMENT = re.compile(r"(?m)(^|\s)#.*")
_HIDDEN = re.compile(r"(?s)<!--.*?-->")
#: A release of torch in a sentence, a table or an image's tag, with any further releases that follow it.
_NAMED_RELEASE = re.compile(
    r"(?P<from>at least |newer than )?(?<![\w.-])(?:py)?torch(?:\]\([^)\s]*\))?(?:[\s*`:(|-]|version)*"
    r"(?P<operator>>=?|≥|<=?|≤|[=~]?=|)[\s*`]*v?(?P<releases>[012]\.\d\d?(?!\d)(?:\.[\dx*])?"
    r"(?:[*`]*(?:,|,? and|,? or| to|/|-|~| -| ~) ?v?[012]\.\d\d?(?!\d)(?:\.[\dx*])?)*)[*`]*"
    r"(?P<on>\+(?!c[up])|,? \(?(?:or|and) (?:later|higher|above|newer|greater|up))?",
    re.IGNORECASE,
)
#: Such a sentence is about some other release than the project's own.
_AN_ASIDE = re.compile(r"(?i)\b(not|older|earlier|before|branch|if|since|deprecated|bug|issues?|for (py)?torch)\b|n't")


def read_code(needs: Needs, texts: dict[str, bytes]) -> None:
    """`texts` has the content of each script, by its path in the project."""
    signs = [(facts.name, *sign) for facts in known.all_facts() for sign in facts.signs]
    for file, data in texts.items():
        text = data.decode(errors="replace")
        found = [f"{known.distribution_of(name) or name}=={version}" for name, version in _ASSERTED_PIN.findall(text)]
        for name, pattern, releases in signs:
            if sign := re.search(pattern, text):
                found.append(name + releases.format(*sign.groups()))
        for line in found:
            _note(needs.constraints, line, file)


def read_instructions(needs: Needs, script: str) -> None:
    """Reads those at the top, and the README beside the main script."""
    beside = Path(script).parent
    is_inside = beside.parts and not beside.is_absolute() and os.pardir not in beside.parts
    for pattern in (
        [*_INSTRUCTIONS, f"{glob.escape(beside.as_posix())}/[Rr][Ee][Aa][Dd]*.md"] if is_inside else _INSTRUCTIONS
    ):
        for file in sorted(filter(Path.is_file, needs.folder.glob(pattern))):
            is_prose = file.suffix.lower() in (".md", ".rst")
            text = (_HIDDEN if is_prose else _COMMENT).sub("", needs.read(file))
            _read_commands(needs, text, needs.label(file), is_prose)
            for name, version in _LISTED_PIN.findall(text) if is_prose else ():
                if known.facts_of(name.lower()).name != "torch":
                    _note(needs.hints, f"{name}=={version}", needs.label(file))
            for line in _releases_of_torch(_INSTALL_COMMAND.sub(r"\1", text), is_prose):
                _note(needs.hints, line, needs.label(file))


def _read_commands(needs: Needs, text: str, source: str, is_prose: bool) -> None:
    for command in _INSTALL_COMMAND.finditer(text):
        lead, program, arguments = command.groups()
        for name, operator, version in _PIN.findall(arguments):
            is_a_series = operator == "=" and version.count(".") == 1
            _note(needs.hints, name + (f"=={version}.*" if is_a_series else f"{operator:=<2}{version}"), source)
        if program in ("conda", "mamba"):  # Conda's names may mean other packages on PyPI.
            continue
        # In the middle of a sentence, the words that follow are no packages.
        stands_alone = bool(lead) or text[command.start() - 1 : command.start()] in ("", "\n")
        for word in _packages_among(arguments):
            if need := from_wheel_address(word, source):
                needs.hints.append(need._replace(optional=True))
            elif origin := from_git_line(word, source):
                needs.instructed_origins.append(origin)
            elif need := parse(word, source):
                needs.named.add(need.name)
                if is_prose and stands_alone:
                    needs.instructed.append(need._replace(optional=True))


def _releases_of_torch(text: str, is_prose: bool) -> Iterator[str]:
    """Yields a requirement for each release that a sentence or a Dockerfile's image names."""
    for sentence in re.split(r"\n|(?<=[.;]) +(?=[A-Z])", text):
        if _AN_ASIDE.search(sentence) or not (is_prose or sentence.startswith(("FROM ", "ARG "))):
            continue
        for found in _NAMED_RELEASE.finditer(sentence if is_prose else sentence.replace('"', "")):
            for series in re.findall(r"(?<![\d.])\d\.\d+", found["releases"]):
                if found["from"] or found["on"] or found["operator"][:1] in (">", "≥"):
                    yield f"torch>={series}"
                elif found["operator"][:1] in ("<", "≤"):
                    yield f"torch<={series}.9"
                else:
                    yield f"torch=={series}.*"


def _packages_among(arguments: str) -> list[str]:
    try:
        words = shlex.split(arguments)
    except ValueError:
        return []
    if any(word.partition("=")[0] in _OTHER_INDEX for word in words):  # The name may be somebody else's on ours.
        return []
    return [word.strip() for before, word in zip(["", *words], words) if before not in _TAKES_A_VALUE]


def _note(needs: list[Need], text: str, source: str) -> None:
    if need := parse(text, source):
        needs.append(need._replace(optional=True))
