"""Records the pool of calls on old releases, replays it here under each era, and lists what still differs.

python tools/replay/check.py [ERA ...]

Run it with the Python of a stack that has the shim and the newest torch. Recordings are kept in .nox/eras.
"""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "era"))

from environments import FOLDER, python_of, variables  # noqa: E402

RECORDED = ["torch-1.1", "torch-1.4", "torch-1.8", "torch-1.12"]


def check(era):
    recording, replay = FOLDER / f"{era}.jsonl", FOLDER / f"{era}-replayed.jsonl"
    quiet = {"check": True, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    if not recording.exists():
        subprocess.run([python_of(era), HERE / "outcomes.py", replay], env=variables(), **quiet)
        replay.rename(recording)
    with_era = variables(COMPATSHIM="1", COMPATSHIM_ERA=era)
    subprocess.run([sys.executable, HERE / "outcomes.py", replay, recording], env=with_era, **quiet)
    print(f"== {era}", flush=True)
    return subprocess.run([sys.executable, HERE / "compare.py", recording, replay]).returncode


if __name__ == "__main__":
    raise SystemExit(max([check(era) for era in sys.argv[1:] or RECORDED]))
