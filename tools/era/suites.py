"""Runs a spread sample of old libraries' own tests on the stack of their time, and then here as old code.

python tools/era/suites.py [LIBRARY ...] [--failed]

Run it with the Python of a stack that has the shim and the newest torch. It clones each library at its release.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from environments import FOLDER, install, pins_of, python_of, variables

GOAL = 0.97


class Library(NamedTuple):
    repository: str
    tag: str
    era: str
    tests: str
    #: One test in this many is run.
    spacing: int
    options: str = ""


LIBRARIES = {
    "pyro": Library("pyro-ppl/pyro", "1.7.0", "2021-12", "tests/**/test_*.py", 100, "--stage unit"),
    "torchmetrics": Library("Lightning-AI/torchmetrics", "v0.6.2", "2021-12", "tests/**/test_*.py", 61),
    "MONAI": Library("Project-MONAI/MONAI", "0.8.0", "2021-12", "tests/test_*.py", 30),
    "opacus": Library("pytorch/opacus", "v1.0.2", "2021-12", "opacus/tests/**/*_test.py", 1),
}
#: What the tests import. Both sides get the same release of the first, and the newest that fits of the second.
SAME = "pytest==7.4.4 pytest-timeout==2.3.1 parameterized==0.9.0 hypothesis==6.31.6 pyro-api==0.1.2 pyDeprecate==0.3.2"
FITTING = "opt_einsum tqdm scikit-learn scikit-image nibabel cloudpickle six requests packaging"
NEEDS_THE_NETWORK = re.compile(r"download|pretrained|urlopen|torch\.hub|_URL\b")


def checkout(name, library):
    folder = FOLDER / "libraries" / name
    if not folder.exists():
        address = f"https://github.com/{library.repository}"
        subprocess.run(["git", "clone", "-q", "--depth=1", "--branch", library.tag, address, folder], check=True)
    return folder


def old_python(era):
    python = python_of(era)
    install(python, *pins_of(era), *SAME.split(), *FITTING.split())
    return python


def packages_for_today():
    """A folder for PYTHONPATH, so that this stack stays as it is."""
    folder = FOLDER / "site-packages"
    if not folder.exists():
        from importlib.metadata import version

        kept = [f"{name}=={version(name)}" for name in ("numpy", "scipy", "pillow")]
        install(sys.executable, "--target", folder, *kept, *SAME.split(), *FITTING.split())
    return folder


def run(python, folder, files, library, results, wanted=None, path="", **more):
    """Each test's failure, which is empty if it passed. `wanted` is a file that lists the tests to run."""
    options = ["-p", "sampling", "-p", "pytest_timeout", "-p", "no:cacheprovider", "-W", "ignore"]
    options += ["-c", os.devnull, f"--rootdir={folder}", f"--confcutdir={folder}"]
    options += ["-q", "--tb=short", "--continue-on-collection-errors", *library.options.split()]
    options += [f"--spacing={library.spacing}", f"--results={results}"]
    options += [f"--wanted={wanted}", "--timeout=120"] if wanted else ["--timeout=10"]
    environment = variables(PYTHONPATH=f"{Path(__file__).parent}:{path}", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", **more)
    with open(results.with_suffix(".log"), "w") as log:
        subprocess.run([python, "-m", "pytest", *options, *files], cwd=folder, env=environment, stdout=log, stderr=log)
    return json.loads(results.read_text())


def compare(name, library, only_failed):
    folder = checkout(name, library)
    then, now, wanted = (folder.with_name(f"{name}-{it}.json") for it in ("then", "now", "wanted"))
    if not then.exists():
        files = [it for it in sorted(folder.glob(library.tests)) if not NEEDS_THE_NETWORK.search(it.read_text())]
        run(old_python(library.era), folder, files, library, then)
    sample = [test for test, failure in json.loads(then.read_text()).items() if not failure]
    found = json.loads(now.read_text()) if only_failed else {}
    tests = [test for test in sample if found.get(test) != ""]
    if tests:
        wanted.write_text(json.dumps(tests))
        files = sorted({test.partition("::")[0] for test in tests})
        era = {"COMPATSHIM": "1", "COMPATSHIM_ERA": library.era}
        found.update(run(sys.executable, folder, files, library, now, wanted, packages_for_today(), **era))
        now.write_text(json.dumps(found))
    failed = [test for test in sample if found.get(test) != ""]
    for test in failed:
        print(f"  {test}: {found.get(test, 'not collected')}")
    print(f"{name} {library.tag}: {len(sample) - len(failed)} of {len(sample)} pass", flush=True)
    return len(sample) - len(failed), len(sample)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="LIBRARY", help=", ".join(LIBRARIES))
    parser.add_argument("--failed", action="store_true", help="run only the tests that failed last time")
    options = parser.parse_args()
    counts = [compare(name, LIBRARIES[name], options.failed) for name in options.names or LIBRARIES]
    passed, sampled = map(sum, zip(*counts))
    print(f"{passed} of {sampled} pass: {passed / sampled:.1%}")
    return 0 if passed >= GOAL * sampled else 1


if __name__ == "__main__":
    raise SystemExit(main())
