"""Records calls on old releases, replays them here without the shim and under each era, and lists what differs.

python tools/replay/check.py [--recount] [NAME ...]

A name is pool or generated, and a release of torch: generated-1.4. Run it with the Python of a stack that has the shim
and the newest torch. Recordings are kept in .nox/eras until the calls change.
"""

import hashlib
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "era"))

from environments import FOLDER, python_of, variables  # noqa: E402

#: The recordings that exceptions.txt has counts for. Any other release of torch can be named too.
NAMES = ["generated-1.1", "generated-1.4", "generated-1.8", "pool-1.4", "pool-1.8"]
#: The files that decide what a recording holds.
INPUTS = {"pool": "pool.py", "generated": "generated.py generated.txt uses.py"}


def write_outcomes(python, path, source, **more_variables):
    unfinished = path.with_suffix(".unfinished")
    command = python, HERE / "outcomes.py", unfinished, source
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(command, env=variables(**more_variables), check=True, **quiet)
    unfinished.replace(path)


def check(name, options):
    source, _, version = name.partition("-")
    era = f"torch-{version}"
    inputs = b"".join((HERE / file).read_bytes() for file in ["arguments.py", "outcomes.py", *INPUTS[source].split()])
    stem = f"{name}-{hashlib.sha256(inputs).hexdigest()[:8]}"
    recording, stock, replay = (FOLDER / f"{stem}-{side}.jsonl" for side in ("old", "stock", "era"))
    if not recording.exists():
        write_outcomes(python_of(era), recording, source)
    write_outcomes(sys.executable, stock, recording)
    write_outcomes(sys.executable, replay, recording, COMPATSHIM="1", COMPATSHIM_ERA=era)
    print(f"== {name}", flush=True)
    return subprocess.run([sys.executable, HERE / "compare.py", name, recording, stock, replay, *options]).returncode


if __name__ == "__main__":
    options = [word for word in sys.argv[1:] if word.startswith("--")]
    names = [word for word in sys.argv[1:] if word not in options]
    raise SystemExit(max([check(name, options) for name in names or NAMES]))
