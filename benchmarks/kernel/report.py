"""Turns the timings into Markdown tables."""

from __future__ import annotations

from statistics import geometric_mean
from typing import Dict, Iterable, NamedTuple, Sequence

from ways import CONTIGUOUS, COPY, CROPPED, DENSE, FAST, INDUCTOR, KERNEL, MODES, STOCK, STRIDED, TINY, UNTUNED

ROWS = STOCK, INDUCTOR, CONTIGUOUS, KERNEL


class Cell(NamedTuple):
    layout: str
    dtype: str
    scale: int
    mode: str


Timings = Dict[Cell, Dict[str, float]]


def table(title: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for row in (head, ["---"] * len(head), *rows):
        print("|", " | ".join(f"{it:.2f}" if isinstance(it, float) else str(it) for it in row), "|")


def pick(timings: Timings, layouts: Iterable[str], scale: int = 1, **fields: object) -> list[dict[str, float]]:
    return [
        times
        for cell, times in timings.items()
        if cell.layout in layouts and cell.scale == scale and all(getattr(cell, k) == v for k, v in fields.items())
    ]


def copies(cells: list[dict[str, float]], way: str) -> str:
    """The way's time in copies, with the number of cells if it could not do them all."""
    ratios = [times[way] / times[COPY] for times in cells if way in times]
    if not ratios:
        return "-"
    return f"{geometric_mean(ratios):.1f}" + (f" ({len(ratios)}/{len(cells)})" if len(ratios) < len(cells) else "")


def figures(timings: Timings) -> None:
    """The table of docs/kernel.md."""
    groups = [
        ("**strided, mean**", STRIDED, 1),
        *((layout, [layout], 1) for layout in [*STRIDED, *CROPPED, *DENSE, *TINY]),
    ]
    groups += [
        ("strided, other shapes", UNTUNED, 1),
        ("strided, 10x the size", STRIDED, 10),
        ("dense, 10x the size", DENSE, 10),
    ]
    rows = []
    for name, layouts, scale in groups:
        times = [" / ".join(copies(pick(timings, layouts, scale, mode=mode), way) for way in ROWS) for mode in MODES]
        gains = [cell[STOCK] / cell[FAST] for cell in pick(timings, layouts, scale) if STOCK in cell]
        rows.append([name, *times, f"{geometric_mean(gains):.2f}x ({min(gains):.2f}x)" if gains else "-"])
    title = f"Time in copies, as {' / '.join(ROWS)}; and the fast patch's speed over stock, mean (worst):"
    table(title, ["", *MODES, FAST], rows)


def every_cell(timings: Timings) -> None:
    columns = COPY, *ROWS, FAST
    rows = [[*cell, *(round(it[way] * 1e6) if way in it else "-" for way in columns)] for cell, it in timings.items()]
    table("Every cell, in microseconds:", [*Cell._fields, *columns], rows)
