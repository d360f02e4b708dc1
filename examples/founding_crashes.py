"""Runs each script, unmodified, without the shim and with it. `make crashes` builds the environments and calls this."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

SCRIPTS = {
    "speech_model.py": "torch-1.12",
    "manual_autocast.py": "torch-1.12",
    "graph_half_precision.py": "torch-2.13",
    "scripted_activation.py": "torch-2.16",
}


def attempt(python: Path, script: str, shim: str) -> bool:
    command = [python, "-W", "ignore", Path(__file__).with_name(script)]
    done = subprocess.run(command, env={**os.environ, "COMPATSHIM": shim}, capture_output=True, text=True)
    errors = re.findall(r"^\w+Error: .*", done.stderr, re.MULTILINE) or [done.stderr]
    print(f"  COMPATSHIM={shim}  {textwrap.shorten(errors[-1] if done.returncode else done.stdout, 100)}", flush=True)
    return done.returncode == 0


if __name__ == "__main__":
    outcomes = []
    for script, stack in SCRIPTS.items():
        print(f"\n{script} on {stack}")
        outcomes.append([attempt(Path(sys.argv[1], stack, "bin", "python"), script, shim) for shim in "01"])
    sys.exit(any(outcome != [False, True] for outcome in outcomes))
