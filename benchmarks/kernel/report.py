"""Turns the timings into Markdown tables and a plot."""

from __future__ import annotations

from pathlib import Path
from statistics import geometric_mean
from typing import Dict, Iterable, NamedTuple, Sequence

from ways import BOTH, CONTIGUOUS, COPY, DENSE, EVAL, FAST, INDUCTOR, KERNEL, MODES, STOCK, STRIDED, TINY, TRAIN

THREADS = 1, 2
ROWS = STOCK, INDUCTOR, CONTIGUOUS, KERNEL


class Cell(NamedTuple):
    layout: str
    dtype: str
    scale: int
    mode: str
    threads: int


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


def headline(timings: Timings) -> None:
    columns = [(mode, threads) for threads in THREADS for mode in MODES]
    rows = [[way, *(copies(pick(timings, STRIDED, mode=m, threads=t), way) for m, t in columns)] for way in ROWS]
    head = ["", *(f"{mode}, {threads} thr." for mode, threads in columns)]
    table("Strided layouts, in copies of the input:", head, [row for row in rows if row[1] != "-"])


def by_layout(timings: Timings) -> None:
    rows = []
    for scale, layouts in (1, {**STRIDED, **DENSE}), (10, {**STRIDED, **DENSE}), (1, TINY):
        for layout in layouts:
            groups = [pick(timings, [layout], scale, mode=mode, threads=1) for mode in MODES]
            figures = [" / ".join(copies(cells, way) for way in (STOCK, CONTIGUOUS, KERNEL)) for cells in groups]
            rows.append([layout + (", 10x" if scale > 1 else ""), *figures])
    table("By layout, on one thread, in copies (stock / `.contiguous()` first / kernel):", ["", *MODES], rows)


def speed_ups(timings: Timings) -> None:
    def spread(cells: list[dict[str, float]], way: str, over: Sequence[str]) -> str:
        ratios = [min(it[name] for name in over if name in it) / it[way] for it in cells if set(over) & set(it)]
        return f"{geometric_mean(ratios):.2f} (least {min(ratios):.2f})"

    def of_kernel(mode: str, over: Sequence[str]) -> list[str]:
        return [spread(pick(timings, STRIDED, mode=mode, threads=threads), KERNEL, over) for threads in THREADS]

    def of_patch(layouts: Iterable[str], scales: Sequence[int]) -> list[str]:
        groups = [[it for scale in scales for it in pick(timings, layouts, scale, threads=t)] for t in THREADS]
        return [spread(cells, FAST, [STOCK]) for cells in groups]

    rows = [
        ["kernel over `.contiguous()` first, eval", *of_kernel(EVAL, [CONTIGUOUS])],
        ["kernel over `.contiguous()` first, training forward", *of_kernel(TRAIN, [CONTIGUOUS])],
        ["kernel over the best stock way, forward and backward", *of_kernel(BOTH, ROWS[:3])],
        ["fast patch over stock, strided", *of_patch(STRIDED, (1, 10))],
        ["fast patch over stock, dense", *of_patch(DENSE, (1, 10))],
        ["fast patch over stock, tiny", *of_patch(TINY, (1,))],
    ]
    table("Speed-up, geometric mean and worst cell:", ["", "1 thread", "2 threads"], rows)


def growth(timings: Timings) -> None:
    def factor(way: str, mode: str) -> float:
        large = [Cell(layout, "bfloat16", 10, mode, 1) for layout in STRIDED]
        return geometric_mean(timings[cell][way] / timings[cell._replace(scale=1)][way] for cell in large)

    rows = [[way, *(factor(way, mode) for mode in MODES)] for way in (COPY, KERNEL)]
    table("Time for ten times the strided input, over the time for one, on one thread:", ["", *MODES], rows)


def every_cell(timings: Timings) -> None:
    columns = COPY, *ROWS, FAST
    rows = [[*cell, *(round(it[way] * 1e6) if way in it else "-" for way in columns)] for cell, it in timings.items()]
    table("Every cell, in microseconds:", [*Cell._fields, *columns], rows)


def plot(timings: Timings, title: str, path: Path) -> None:
    import matplotlib

    matplotlib.use("agg")
    from matplotlib import pyplot

    colours = dict(zip(ROWS, ("#b8b8b8", "#8a8a8a", "#e0a030", "#1f6fb2")))
    figure, panels = pyplot.subplots(1, len(MODES), figsize=(11, 3.9), sharey=True, constrained_layout=True)
    for panel, mode in zip(panels, MODES):
        for slot, way in enumerate(ROWS):
            labels = [copies(pick(timings, [layout], mode=mode, threads=1), way) for layout in STRIDED]
            if "-" not in labels:
                places = [index + (slot - 1.5) * 0.21 for index in range(len(STRIDED))]
                lengths = [float(label.split()[0]) for label in labels]
                bars = panel.barh(places, lengths, 0.2, color=colours[way], label=way.replace("`", ""))
                panel.bar_label(bars, labels, padding=2, fontsize=8)
        panel.set(title=mode, xlabel="time, in copies of the input", xmargin=0.15)
        panel.set_yticks(range(len(STRIDED)), STRIDED)
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), frameon=False, loc="outside lower center", ncols=len(ROWS))
    figure.suptitle(f"{title}, one thread (shorter is better)")
    figure.savefig(path, dpi=110)
