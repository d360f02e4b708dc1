"""Times rival functions against each other on a machine that is never quite quiet."""

from __future__ import annotations

import ctypes
import random
import re
import time
from pathlib import Path
from typing import Callable, Mapping

import torch

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4


def keep_freed_memory() -> None:
    """Stops glibc from handing memory back. Page faults would otherwise swamp a copy, and come and go at random."""
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_MAX, 0)
    libc.mallopt(M_TRIM_THRESHOLD, 2**31 - 1)


def race(
    rivals: Mapping[str, Callable[[], object]], seconds: float, min_rounds: int, warm: bool = True
) -> dict[str, float]:
    """Each rival's lower-quartile time, over rounds in shuffled order. `warm` puts an untimed call before each."""
    # On one thread, its own clock leaves out the time that other processes took from it.
    clock = time.thread_time if torch.get_num_threads() == 1 else time.perf_counter
    order, shuffler = list(rivals), random.Random(0)
    times: dict[str, list[float]] = {name: [] for name in order}
    deadline, rounds = time.perf_counter() + seconds, 0
    while rounds < min_rounds or time.perf_counter() < deadline:
        shuffler.shuffle(order)
        for name in order:
            if rounds >= min_rounds and sum(times[name]) > seconds / 4:
                continue  # A slow rival leaves the rest of the time to the close ones.
            if warm:
                rivals[name]()
            start = clock()
            rivals[name]()
            times[name].append(clock() - start)
        rounds += 1
    return {name: sorted(samples)[len(samples) // 4] for name, samples in times.items()}


def peak_bytes(function: Callable[[], object]) -> int:
    """How far the resident set rises during a call. Only meaningful before `keep_freed_memory`."""

    def high_water() -> int:
        return int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]) * 1024

    function()
    Path("/proc/self/clear_refs").write_text("5")  # Lowers the mark to the present size.
    before = high_water()
    function()
    return high_water() - before
