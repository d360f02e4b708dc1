"""Reads the Python in a Jupyter notebook."""

from __future__ import annotations

import json
import re
import textwrap

#: Cell magics whose body is Python.
_PYTHON_CELLS = {"time", "timeit", "capture", "prun", "debug", "python", "python3", "px", "memit"}
_CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)")
_WRITTEN_MODULE = re.compile(rb"%%(?:write)?file +(?:-a +)?(?:[\w./]*/)?(\w+)\.py")
_PROMPT = re.compile(r"^(?:>>>|\.\.\.|In \[\d+\]:| *\.\.\.+:)(?: |$)")
_TIMED = re.compile(r"(\s*(?:[\w, ]+=\s*)?)%(?:time|timeit|prun|memit)\s+(?:-[nrp]\s*\d+\s+|-[a-z]\s+)*(.+)")
_ASSIGNED = re.compile(r"""(\s*[\w.,()\[\]][\w.,()\[\]'" ]*=\s*)[%!].*""")
_COMMAND = re.compile(
    r"(\s*)(?:[%!?/,;].*|[\w.*\[\]]+\?\??\s*|(?:pip|conda|cd|ls|cat|mkdir|rm|cp|mv|matplotlib|run)\s+(?![-+*/]?=)[^\s(].*)"
)
_TOKEN = re.compile(r"""\\.|\"\"\"|\'\'\'|["'#()\[\]{}]""")


def code_cells(data: bytes) -> list[tuple[int, str]]:
    """Cells are numbered from 1, text cells included."""
    try:
        document = json.loads(data)
        if "cells" in document:
            cells = document["cells"]
        else:  # Format 3.
            cells = [cell for sheet in document["worksheets"] for cell in sheet["cells"]]
        language = document.get("metadata", {}).get("kernelspec", {}).get("language") or "python"
        if not language.lower().startswith("python"):
            return []
        return [
            (number, "".join(cell.get("source") or cell.get("input") or ""))
            for number, cell in enumerate(cells, 1)
            if cell["cell_type"] == "code"
        ]
    except ValueError as error:
        raise ValueError(f"cannot be parsed as a notebook: {error}") from None
    except (AttributeError, KeyError, TypeError):
        raise ValueError("cannot be parsed as a notebook: it has no list of cells") from None


def written_modules(data: bytes) -> list[str]:
    """The modules that the notebook's own `%%writefile` cells make."""
    return [name.decode() for name in _WRITTEN_MODULE.findall(data)]


def as_python(source: str) -> str:
    """The cell with each of IPython's own lines blanked, so that line numbers stay."""
    source = re.sub(r"\r\n?", "\n", source)
    if magic := _CELL_MAGIC.match(source):
        is_python = magic[1] in _PYTHON_CELLS or (magic[1].endswith("file") and magic[2].rstrip().endswith(".py"))
        source = "\n" * magic[0].count("\n") + source[magic.end() :] if is_python else ""
    lines = textwrap.dedent(source).split("\n")
    if any(line.startswith((">>>", "In [")) and _PROMPT.match(line) for line in list(filter(None, lines))[:2]):
        lines = [_PROMPT.sub("", line) for line in lines]

    statement, is_in_a_command = _Statement(), False
    for index, line in enumerate(lines):
        if is_in_a_command:
            lines[index] = ""
        # Only at the start of a statement: "%" and "!=" also begin lines of an expression.
        elif statement.is_finished and (timed := _TIMED.fullmatch(line)):
            lines[index] = timed[1] + timed[2]
        elif statement.is_finished and (command := _ASSIGNED.fullmatch(line) or _COMMAND.fullmatch(line)):
            lines[index], is_in_a_command = command[1] + "None", True
        is_in_a_command = is_in_a_command and line.endswith("\\")
        statement.read(lines[index])
    return "\n".join(lines)


class _Statement:
    """Follows brackets and strings. Python's tokenizer cannot, since it stops at the first line of shell."""

    def __init__(self) -> None:
        self.depth, self.quote, self.is_finished = 0, "", True

    def read(self, line: str) -> None:
        is_continued = line.endswith("\\")
        for token in _TOKEN.findall(line):
            if self.quote:
                self.quote = "" if token.startswith(self.quote) else self.quote
            elif token == "#":
                is_continued = False
                break
            elif token[0] in "\"'":
                self.quote = token
            elif token[0] != "\\":
                self.depth = max(self.depth + (1 if token in "([{" else -1), 0)
        if len(self.quote) == 1 and not is_continued:
            self.quote = ""
        self.is_finished = not (self.depth or self.quote or is_continued)
