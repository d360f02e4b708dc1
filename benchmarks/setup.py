"""Times `compatshim setup` with a warm cache, against uv installing the same releases.

python benchmarks/setup.py [PROJECT]     by default, the demo's

setup ends by importing the dependencies, which compiles torch's bytecode. uv leaves that to the program's first run,
so the second ratio adds the same imports to uv's side.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from compatshim.project.project import Project

ROUNDS = 3


def timed(*command):
    start = time.perf_counter()
    output = subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout
    return time.perf_counter() - start, output


def one_round(project, folder):
    ours, output = timed(sys.executable, "-m", "compatshim", "setup", project, "--env", folder / "ours", "--json")
    report = json.loads(output)
    creating, _ = timed("uv", "venv", "--python", folder / "ours/bin/python", folder / "plain")
    # Not the lock: uv downloads its addresses again, whatever the cache holds.
    _, pins = timed("uv", "pip", "freeze", "--python", folder / "ours", "--exclude", "compatshim")
    wanted = [*pins.decode().splitlines(), *(folder / "ours").glob("compatshim-*.whl")]
    installing, _ = timed("uv", "pip", "install", "--no-deps", "--python", folder / "plain", *wanted)
    modules = {it.package for it in Project(project).required_imports()} - report["import_errors"].keys()
    importing, _ = timed(folder / "plain/bin/python", "-I", "-c", f"import compatshim, {', '.join(sorted(modules))}")
    return ours, creating + installing, importing


def main():
    project = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parents[1] / "examples/project_2020").resolve()
    rounds = []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as folder:
            rounds.append(one_round(project, Path(folder)))
    ours, installing, importing = map(min, zip(*rounds))
    print(f"seconds: setup {ours:.1f}; uv {installing:.1f}, and the first imports after it {importing:.1f}")
    print(f"setup / uv = {ours / installing:.2f}; setup / (uv + first imports) = {ours / (installing + importing):.2f}")


if __name__ == "__main__":
    main()
