"""python benchmarks/imports.py [MODULE ...]: an import's CPU time with the shim over that without it."""

import importlib.util
import os
import subprocess
import sys

MODULES = (
    "numpy scipy.stats pandas sklearn.ensemble skimage.measure PIL.Image matplotlib.pyplot networkx yaml "
    "librosa.filters h5py torchvision torchaudio pytorch_lightning transformers"
).split()
TURNS = 15
PROGRAM = "import time; start = time.process_time(); import {modules}; print(time.process_time() - start)"


def seconds(modules: str) -> float:
    variables = {name: value for name, value in os.environ.items() if not name.startswith("COMPATSHIM")}
    variables.update(MPLBACKEND="agg", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [sys.executable, "-c", PROGRAM.format(modules=modules)]
    return float(subprocess.run(command, env=variables, capture_output=True, text=True, check=True).stdout)


def main(modules: "list[str]") -> None:
    print("| Import | Without the shim | With it | Ratio |\n| --- | ---: | ---: | ---: |")
    for module in modules:
        if not importlib.util.find_spec(module.partition(".")[0]):
            continue
        seconds(f"compatshim, {module}")  # This writes the bytecode.
        turns = [(seconds(module), seconds(f"compatshim, {module}")) for _ in range(TURNS)]
        stock, shim = (min(times) * 1000 for times in zip(*turns))
        print(f"| `{module}` | {stock:.0f} ms | {shim:.0f} ms | {shim / stock:.2f}x |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or MODULES)
