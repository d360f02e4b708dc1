"""Measures the fused batch norm kernel against stock torch, and prints the figures of docs/kernel.md."""

from __future__ import annotations

import argparse
import functools
import itertools
import os
import re
import sys
from pathlib import Path

import conformer
import report
import timing
import torch
import ways

import compatshim
from compatshim.kernel import instruction_set


def measure_memory() -> None:
    x = ways.make_input("(B,T,C) transposed", "bfloat16", 10)
    size = x.numel() * x.element_size()
    calls = [ways.rivals(x, mode, inductor=False) for mode in ways.MODES]
    rows = [[way, *(timing.peak_bytes(it[way]) / size for it in calls)] for way in (ways.CONTIGUOUS, ways.KERNEL)]
    report.table("Peak memory, results included, in sizes of the input:", ["", *ways.MODES], rows)


def measure_cells(inductor: list[str]) -> report.Timings:
    inputs = [
        *itertools.product(ways.LAYOUTS, ways.DTYPES, [1]),
        *itertools.product([*ways.STRIDED, *ways.DENSE], ["bfloat16"], [10]),
    ]
    timings = {}
    for layout, dtype, scale in inputs:
        print(f"{layout}, {dtype}, {scale}x", file=sys.stderr)
        x = ways.make_input(layout, dtype, scale)
        for mode in ways.MODES:
            rivals = ways.rivals(x, mode, inductor=scale == 1 and layout in inductor)
            if scale == 1:
                times = timing.race(rivals, 0.1 if layout in ways.TINY else 0.5, 4)
            else:  # It fits no cache, so there is nothing to warm.
                times = timing.race(rivals, 0.5, 2 if layout in ways.STRIDED else 4, warm=False)
            timings[report.Cell(layout, dtype, scale, mode)] = times
    return timings


def measure_conformer() -> None:
    step = conformer.training_step()

    def step_with(operator: object) -> None:
        torch.batch_norm = operator  # compatshim.enable would take long enough to show.
        step()

    rivals = {
        ways.STOCK: functools.partial(step_with, ways.stock_batch_norm),
        ways.FAST: functools.partial(step_with, torch.batch_norm),
    }
    times = timing.race(rivals, 0, 12, warm=False)
    gain = times[ways.STOCK] / times[ways.FAST]
    print(f"\nA Conformer-style block trains {gain:.2f}x as fast with the fast patch.")


def main() -> None:
    with_inductor = {"none": [], "strided": list(ways.STRIDED), "all": list(ways.LAYOUTS)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1, help="more than one is timed by the wall clock")
    parser.add_argument("--cells", action="store_true", help="list every cell's times too")
    parser.add_argument(
        "--inductor",
        choices=with_inductor,
        default="strided" if hasattr(torch, "compile") else "none",
        help="the layouts to run torch.compile on; each takes nine compilations",
    )
    options = parser.parse_args()
    if instruction_set() is None:
        parser.exit(1, "The C++ kernel is not built: install compatshim where there is a C++17 compiler.\n")

    compatshim.enable("torch.batch_norm_fast")
    torch.manual_seed(0)
    torch.set_num_threads(options.threads)
    cpu = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[:1]
    title = ", ".join([f"torch {torch.__version__}", *cpu, str(instruction_set())])
    print(title)
    measure_memory()
    timing.keep_freed_memory()
    timings = measure_cells(with_inductor[options.inductor])
    report.figures(timings)
    measure_conformer()
    print(f"\nLoad average: {os.getloadavg()[1]:.1f}. Above 2, other work has disturbed the timings.")
    if options.cells:
        report.every_cell(timings)


if __name__ == "__main__":
    main()
