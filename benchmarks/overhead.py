"""What the shim costs a program that does not need it, as ratios to the shim off. Run it in a stack with torch."""

import os
import py_compile
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
import venv
from pathlib import Path
from typing import Callable, Dict

CLEAN = {name: value for name, value in os.environ.items() if not name.startswith("COMPATSHIM")}


def cpu_seconds(python: object, code: str, variables: Dict[str, str]) -> float:
    # One thread, or BLAS's spinning pool would pad both sides.
    environment = {**CLEAN, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **variables}
    child = subprocess.Popen([str(python), "-c", code], env=environment, cwd=Path(sys.executable).parent)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    assert child.returncode == 0
    return usage.ru_utime + usage.ru_stime


def row(label: str, limit: str, off: Callable[[], float], on: Callable[[], float], pairs: int) -> None:
    """Interleaves the two, alternating which goes first, and prints the median of the pairs' ratios."""
    off(), on()
    times = [(off(), on()) if index % 2 else (on(), off())[::-1] for index in range(pairs)]
    base, ratio = statistics.median(a for a, _ in times), statistics.median(b / a for a, b in times)
    print(f"| {label} | {base * 1e3:.1f} ms | {ratio:.3f}x | {limit} |", flush=True)


def start_up() -> None:
    site = next(Path(sys.prefix).glob("lib/*/site-packages"))
    with tempfile.TemporaryDirectory() as folder:
        # Two bare environments, so that other packages' .pth files do not pad the start.
        without, installed = (Path(folder, name) for name in ("without", "installed"))
        for environment in without, installed:
            venv.create(environment, symlinks=True)
        packages = next(installed.glob("lib/*/site-packages"))
        for name in "compatshim", "compatshim.pth", "_compatshim_boot.py":
            (packages / name).symlink_to(site / name)
        py_compile.compile(str(packages / "_compatshim_boot.py"))  # As an installer would.
        for label, limit, variables in ("installed and idle", "1.03x", {}), ("active", "1.25x", {"COMPATSHIM": "1"}):
            row(
                f"bare start, {label}",
                limit,
                lambda: cpu_seconds(without / "bin" / "python", "", {}),
                lambda variables=variables: cpu_seconds(installed / "bin" / "python", "", variables),
                pairs=400,
            )


def imports() -> None:
    for module, limit, pairs in ("numpy", "1.10x", 100), ("torch", "1.05x", 30):
        off, on = (
            lambda shim=shim, module=module: cpu_seconds(sys.executable, f"import {module}", {"COMPATSHIM": shim})
            for shim in "01"
        )
        row(f"`import {module}`", limit, off, on, pairs)


def running() -> None:
    import torch
    from torch import nn

    import compatshim

    torch.set_num_threads(1)
    blocks = [nn.Sequential(nn.Conv1d(64, 64, 3, padding=1), nn.BatchNorm1d(64), nn.ReLU()) for _ in range(6)]
    model = nn.Sequential(*blocks, nn.TransformerEncoderLayer(64, 4, 128))
    optimizer, x = torch.optim.Adam(model.parameters()), torch.randn(8, 64, 64)

    def step() -> float:
        start = time.process_time()
        optimizer.zero_grad()
        (1 - model(x)).masked_fill(x > 1, 0).square().mean().backward()
        optimizer.step()
        return time.process_time() - start

    def warm_step() -> float:
        return min(step() for _ in range(3))

    def without_shim(measure: Callable[[], float]) -> float:
        with compatshim.disabled("*"):
            return measure()

    row("training step", "1.01x", lambda: without_shim(warm_step), warm_step, pairs=150)

    for dtype in torch.float32, torch.bfloat16:
        operands = torch.ones(2, 2, dtype=dtype), *(torch.ones(2) for _ in range(4)), False, 0.1, 1e-5, False

        def call(operands: tuple = operands) -> float:
            return min(timeit.repeat(lambda: torch.batch_norm(*operands), number=100, repeat=10)) / 100

        # The least of many short runs: a difference this small drowns in any other statistic.
        off, on = (min(times) * 1e6 for times in zip(*[(without_shim(call), call()) for _ in range(60)]))
        print(f"| healthy {dtype} batch norm | {off:.1f} us | {on - off:+.2f} us | +2 us |")


if __name__ == "__main__":
    print(f"Python {sys.version.split()[0]}\n\n| | shim off | shim on | limit |\n| --- | --- | --- | --- |")
    start_up()
    imports()
    running()
