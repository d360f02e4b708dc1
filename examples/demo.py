"""`make demo`: takes a project of 2020 from a bare folder to training, and compares it with the real torch 1.4.

project_2020.recorded.txt is what its train.py printed on Python 3.7, with exactly its requirements.txt installed.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).with_name("project_2020")
RECORDED = PROJECT.with_suffix(".recorded.txt")
TOLERANCE = 1e-4


def compatshim(folder: Path, *words: str) -> bool:
    print("\n$ compatshim", *words, flush=True)
    return subprocess.run([sys.executable, "-m", "compatshim", *words], cwd=folder).returncode == 0


def train(folder: Path, shim: str) -> subprocess.CompletedProcess:
    print(f"\n$ COMPATSHIM={shim} .venv/bin/python train.py", flush=True)
    command = [folder / ".venv/bin/python", "train.py"]
    done = subprocess.run(command, cwd=folder, env={**os.environ, "COMPATSHIM": shim}, capture_output=True, text=True)
    print(done.stdout.strip() or done.stderr.splitlines()[-1], flush=True)
    return done


def losses(output: str) -> list:
    return [float(loss) for loss in re.findall(r"loss (\S+)", output)]


def main(folder: Path) -> bool:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(PROJECT, folder)
    if not compatshim(folder, "try", "train.py") or train(folder, shim="0").returncode == 0:
        return False
    now, then = losses(train(folder, shim="1").stdout), losses(RECORDED.read_text())
    agrees = len(now) == len(then) and all(abs(ours - recorded) < TOLERANCE for ours, recorded in zip(now, then))
    return agrees and compatshim(folder, "compare", "train.py")


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1]).absolute()))
