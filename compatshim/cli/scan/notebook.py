"""Reads the Python in a Jupyter notebook."""

from __future__ import annotations

import ast
import json
import re
import textwrap

#: Cell magics whose body is Python.
_PYTHON_CELLS = {"time", "timeit", "capture", "prun", "debug", "python", "python3", "px", "memit"}
_CELL_MAGIC = re.compile(r"\s*%%(\w+).*")
_TIMED = re.compile(r"(\s*(?:[\w, ]+=\s*)?)%(?:time|timeit|prun|memit)\s+(?:-[nrp]\s*\d+\s+|-[a-z]\s+)*(.+)")
_ASSIGNED = re.compile(r"(\s*[\w.,()\[\] ]+=\s*)[%!].*")
_COMMAND = re.compile(r"(\s*)(?:[%!?].*|[\w.*]+\?\??\s*|(?:pip|conda|cd|ls|cat|mkdir|rm|cp|mv|matplotlib)\s.*)")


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


def parse_cell(source: str) -> ast.Module:
    source = re.sub(r"\r\n?", "\n", source)
    if magic := _CELL_MAGIC.match(source):
        source = "\n" * magic[0].count("\n") + source[magic.end() :] if magic[1] in _PYTHON_CELLS else ""
    lines = textwrap.dedent(source).split("\n")
    # Only a line that Python refuses is taken for a magic: "%" and "!=" also begin lines of an expression.
    while True:
        try:
            return ast.parse("\n".join(lines))
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            if not any(_make_python(lines, index) for index in range(at, -1, -1)):
                raise


def _make_python(lines: list[str], index: int) -> bool:
    line = lines[index]
    if found := _TIMED.fullmatch(line):
        lines[index] = found[1] + found[2]
        return True
    if not (found := _ASSIGNED.fullmatch(line) or _COMMAND.fullmatch(line)):
        return False
    lines[index] = found[1] + "None"
    while line.endswith("\\") and index + 1 < len(lines):
        index += 1
        line, lines[index] = lines[index], ""
    return True
