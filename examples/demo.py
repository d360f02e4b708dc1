"""`make demo`: sets up a project of 2020, runs it without the shim and with it, and compares with torch 1.4.

project_2020.recorded.txt is what its train.py printed on Python 3.7, with exactly its requirements.txt installed.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).with_name("project_2020")
RECORDED = PROJECT.with_suffix(".recorded.txt")
TOLERANCE = 1e-4


def train(environment: Path, shim: str) -> subprocess.CompletedProcess:
    command = [environment / "bin" / "python", "-B", PROJECT / "train.py"]
    return subprocess.run(command, env={**os.environ, "COMPATSHIM": shim}, capture_output=True, text=True)


def losses(output: str) -> list:
    return [float(loss) for loss in re.findall(r"loss (\S+)", output)]


def main(environment: Path, *flags: str) -> int:
    print(f"$ compatshim setup {os.path.relpath(PROJECT)}", flush=True)
    if subprocess.run([sys.executable, "-m", "compatshim", "setup", PROJECT, "--env", environment, *flags]).returncode:
        return 1

    stock = train(environment, shim="0")
    print("\nWithout the shim:\n ", *stock.stderr.splitlines()[-1:], flush=True)

    shimmed = train(environment, shim="1")
    if shimmed.returncode:
        print(shimmed.stderr)
        return 1
    now, then = losses(shimmed.stdout), losses(RECORDED.read_text())
    print("\nWith it:\n  epoch  loss here  loss on torch 1.4")
    for epoch, (ours, recorded) in enumerate(zip(now, then), 1):
        print(f"  {epoch:5}  {ours:9.5f}  {recorded:17.5f}")
    agrees = len(now) == len(then) and all(abs(ours - recorded) < TOLERANCE for ours, recorded in zip(now, then))
    return int(stock.returncode == 0 or not agrees)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).absolute(), *sys.argv[2:]))
