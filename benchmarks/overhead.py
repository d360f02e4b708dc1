"""What the shim costs a program that does not need it, as ratios to the shim off.

Run it in a stack with torch. A word after it, such as numpy, picks the rows whose program holds that word.
"""

import compileall
import operator
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
import venv
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Callable, Dict

SITE = next(Path(sys.prefix).glob("lib/*/site-packages"))
CLEAN = {name: value for name, value in os.environ.items() if not name.startswith("COMPATSHIM")}


def cpu_seconds(python: object, code: str, variables: Dict[str, str]) -> float:
    # One thread, or BLAS's spinning pool would pad both sides.
    environment = {**CLEAN, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **variables}
    child = subprocess.Popen(
        [str(python), "-c", code], env=environment, cwd=Path(sys.executable).parent, stdout=subprocess.DEVNULL
    )
    _, child.returncode, usage = os.wait4(child.pid, 0)
    assert child.returncode == 0
    return usage.ru_utime + usage.ru_stime


def row(label: str, limit: str, off: Callable[[], float], on: Callable[[], float], pairs: int) -> None:
    """Interleaves the two, alternating which goes first, and prints the median of the pairs' ratios."""
    off(), on()
    times = [(off(), on()) if index % 2 else (on(), off())[::-1] for index in range(pairs)]
    base, ratio = statistics.median(a for a, _ in times), statistics.median(b / a for a, b in times)
    print(f"| {label} | {base * 1e3:.1f} ms | {ratio:.3f}x | {limit} |", flush=True)


SYNTHETIC_PATCH = """
from compatshim import Patch
from compatshim.kit import beside

PATCH = Patch("{package}.synthetic", fault="", fix="", reproducer=print, rows=beside(__file__))
"""
#: Modules that the import loads, each with a function and a class.
SYNTHETIC_PLACES = {
    "numpy": [("numpy", "median", "matrix"), ("numpy.linalg", "norm", "LinAlgError"), ("numpy.lib", "", "")],
    "torch": [("torch.nn.init", "eye_", ""), ("torch.optim", "", "SGD"), ("torch.nn", "", "Linear"), ("torch", "", "")],
}


def add_synthetic_rows(package_folder: Path, count: int = 2000) -> None:
    """For each of NumPy and torch. One row in twenty is a method or a keyword, as in the real tables."""
    for package, places in SYNTHETIC_PLACES.items():
        lines = []
        for module, function, cls in places:
            lines.append(f"[{module}]")
            for number in range(count // len(places)):
                if number % 40 == 0 and function:
                    lines.append(f"keyword {function}(old_{number}) 1.0 -")
                elif number % 40 == 20 and cls:
                    lines.append(f"method {cls}.old_{number} 1.0 builtins:len")
                else:
                    lines.append(f"name old_{number} 1.0 builtins:len")
        (package_folder / "patches" / package / "synthetic.rows").write_text("\n".join(lines))
        (package_folder / "patches" / package / "synthetic.py").write_text(SYNTHETIC_PATCH.format(package=package))


def environment(folder: Path, shim: str) -> Path:
    """A bare one, so that other packages' .pth files do not pad the start. `shim` is none, real or synthetic."""
    venv.create(folder / shim, symlinks=True)
    packages = next((folder / shim).glob("lib/*/site-packages"))
    if shim != "none":
        ours = Path(shutil.copytree(Path(find_spec("compatshim").origin).parent, packages / "compatshim"))
        shutil.copy(ours / "startup" / "boot.py", packages / "_compatshim_boot.py")
        shutil.copy(SITE / "compatshim.pth", packages)
        if shim == "synthetic":
            add_synthetic_rows(ours)
        compileall.compile_dir(packages, quiet=1)  # As an installer would.
    return folder / shim / "bin" / "python"


def whole_processes(folder: Path) -> None:
    none, real, synthetic = (environment(folder, shim) for shim in ("none", "real", "synthetic"))
    on = {"COMPATSHIM": "1"}
    with_libraries = f"import sys; sys.path.append({str(SITE)!r}); "
    (folder / "three_lines.py").write_text("import numpy\nnumpy.float\nnumpy.zeros(1)\n")
    scan = f"{with_libraries}from compatshim.cli import main; main(['scan', {str(folder / 'three_lines.py')!r}])"
    more = "with 2,000 more rows"
    for label, limit, code, base, shimmed, variables, pairs in [
        ("bare start, installed and idle", "1.03x", "", none, real, {}, 400),
        ("bare start, active", "1.2x", "", none, real, on, 400),
        (f"the same {more}", "1.2x", "", none, synthetic, on, 400),
        ("`import numpy`", "1.05x", f"{with_libraries}import numpy", none, real, on, 100),
        (f"the same {more}", "1.05x", f"{with_libraries}import numpy", none, synthetic, on, 100),
        ("`import torch`", "1.03x", f"{with_libraries}import torch", none, real, on, 20),
        (f"the same {more}", "1.03x", f"{with_libraries}import torch", none, synthetic, on, 20),
        (f"`scan` of three lines {more}, to `scan` without", "1.0x", scan, real, synthetic, {}, 10),
    ]:
        if all(word in code for word in sys.argv[1:]):
            row(
                label,
                limit,
                partial(cpu_seconds, base, code, {}),
                partial(cpu_seconds, shimmed, code, variables),
                pairs,
            )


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

    x, mask, ones = torch.ones(2, 2), torch.ones(2, 2, dtype=torch.bool), [torch.ones(2)] * 4
    half, signal, kernel = x.bfloat16(), torch.ones(1, 1, 2), torch.ones(1, 1, 1)
    for label, limit, healthy_call in [
        ("batch norm, float32", 2, lambda: torch.batch_norm(x, *ones, False, 0.1, 1e-5, False)),
        ("batch norm, bfloat16 input", 2, lambda: torch.batch_norm(half, *ones, False, 0.1, 1e-5, False)),
        ("`masked_fill_`", 0.5, lambda: x.masked_fill_(mask, 1)),
        ("`x[0] = 1`", 0.5, lambda: operator.setitem(x, 0, 1)),
        ("`1 - x`", 0.5, lambda: 1 - x),
        ("`clamp_`", 0.5, lambda: x.clamp_(0, 1)),
        ("`conv1d`", 0.5, lambda: torch.conv1d(signal, kernel)),
        ("`binary_cross_entropy`", 0.5, lambda: nn.functional.binary_cross_entropy(x, x)),
    ]:

        def call(healthy_call: Callable[[], object] = healthy_call) -> float:
            return min(timeit.repeat(healthy_call, number=100, repeat=10)) / 100

        # The least of many short runs: a difference this small drowns in any other statistic.
        off, on = (min(times) * 1e6 for times in zip(*[(without_shim(call), call()) for _ in range(20)]))
        print(f"| a healthy {label} | {off:.1f} us | {on - off:+.2f} us | +{limit} us |")


if __name__ == "__main__":
    print(f"Python {sys.version.split()[0]}\n\n| | shim off | shim on | limit |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as temporary:
        whole_processes(Path(temporary))
    if not sys.argv[1:]:
        running()
