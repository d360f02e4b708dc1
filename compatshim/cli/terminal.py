"""Aligned, wrapped and coloured output."""

from __future__ import annotations

import io
import json
import os
import re
import shutil
import sys
import textwrap
from typing import Any, Sequence, TextIO

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
#: The last column of a table needs this much room, or it moves to a line of its own.
_NARROWEST = 24


def tolerate_any_text() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def width() -> int:
    return max(40, min(shutil.get_terminal_size().columns, 120)) if is_terminal(sys.stdout) else 80


def paint(text: str, style: str, stream: TextIO | None = None) -> str:
    coloured = is_terminal(stream or sys.stdout) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if coloured and style and text else text


def printable(text: str) -> str:
    """File names and error messages must not steer the terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def wrap(text: str, room: int, first: str = "", rest: str = "") -> list[str]:
    """Never splits a word: ids, paths and links get copied."""
    options: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
    text = printable(" ".join(text.split()))
    return textwrap.wrap(text, room, initial_indent=first, subsequent_indent=rest, **options) or [first.rstrip()]


def paragraph(label: str, text: str, hang: int) -> str:
    return "\n".join(wrap(text, width(), f"{label} " if label else " " * hang, " " * hang))


def complain(message: str) -> None:
    print(paragraph("compatshim:", message, hang=2), file=sys.stderr)


def heading(text: str) -> None:
    print(paint(text, "bold"))


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "es" if noun.endswith("ch") else "s")


def print_json(document: dict[str, Any]) -> None:
    print(json.dumps(document, indent=2))


def row(cells: Sequence[str], widths: Sequence[int], styles: Sequence[str] = (), indent: int = 2) -> str:
    """Pads the leading cells to `widths`, and wraps the last one in the room that is left."""
    *leading, last = cells
    line, used = " " * indent, indent
    for cell, size, style in zip(map(printable, leading), widths, [*styles, *[""] * len(leading)]):
        if used > indent and used + len(cell) > width():
            line, used, size = line.rstrip() + "\n" + " " * (indent + 4), indent + 4, 0
        line += paint(cell, style) + " " * (max(size - len(cell), 0) + 2)
        used += max(size, len(cell)) + 2
    room = width() - used
    lines = wrap(last, max(room, 1))
    if not last or (max(map(len, lines)) <= room and (room >= _NARROWEST or len(lines) == 1)):
        return (line + ("\n" + " " * used).join(lines)).rstrip()
    spare = width() - max(map(len, last.split()))
    return line.rstrip() + "\n" + paragraph("", last, spare if 0 <= spare < indent + 4 else indent + 4)


def print_table(rows: Sequence[Sequence[str]], styles: dict[str, str] | None = None) -> None:
    """`styles` colours the cells that equal its keys."""
    widths = [min(max(map(len, column)), width() // 2) for column in list(zip(*rows))[:-1]]
    for cells in rows:
        print(row(cells, widths, [(styles or {}).get(cell, "") for cell in cells]))


def print_section(title: str, style: str, rows: Sequence[Sequence[str]]) -> None:
    if rows:
        print(paint(title, style))
        print_table(rows)
        print()


def say(progress: str) -> None:
    sys.stdout.flush()
    for line in progress.splitlines():
        print(paint(printable(line), "dim", sys.stderr), file=sys.stderr, flush=True)
