"""The Makefile's targets: builds the stacks of tests/stacks.py with uv, installs the wheel, and runs things there."""

import glob
import os
import shutil
import sys
from pathlib import Path

import nox

sys.path.insert(0, "tests")
from stacks import RECORDERS, STACKS

nox.options.default_venv_backend = "none"
DIST, FOLDER = Path(".nox/dist"), Path(".nox/stacks")
# pip's local wheel folders mean nothing to uv unless they are handed over.
FIND_LINKS = [f"--find-links={path}" for path in os.environ.get("PIP_FIND_LINKS", "").split()]
ready = set()
# Many images set this. The tests start hundreds of processes, and each would compile torch anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def build(session):
    if DIST not in ready:
        shutil.rmtree(DIST, ignore_errors=True)
        session.run("uv", "build", "--quiet", "--out-dir", DIST, external=True)
        ready.add(DIST)
    return next(DIST.glob("*.whl"))


def interpreter(session, version):
    """Returns pyenv's build of that Python, else conda-forge's if there is micromamba; else uv has to find one."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    found = next(pyenv.glob(f"versions/{version}.*/bin/python"), None)
    if found or not shutil.which("micromamba"):
        return found or version
    prefix = Path(".nox/pythons", version).absolute()
    if not (prefix / "bin" / "python").exists():
        creating = "create", "--quiet", "--yes", "--prefix", prefix, "--channel", "conda-forge", f"python={version}"
        session.run("micromamba", *creating, external=True)
    return prefix / "bin" / "python"


def prepare(session, name):
    """Returns the stack's interpreter."""
    stack, python = {**STACKS, **RECORDERS}[name], FOLDER / name / "bin" / "python"
    if name in ready:
        return python

    def install(*arguments, **options):
        command = "uv", "pip", "install", "--quiet", "--python", python, *FIND_LINKS
        session.run(*command, *arguments, external=True, **options)

    if not python.exists():
        base = interpreter(session, stack.python)
        session.run("uv", "venv", "--quiet", "--clear", "--python", base, FOLDER / name, external=True)
    if name in RECORDERS:
        install(*stack.packages.split())
    else:
        install("--reinstall-package", "compatshim", f"{build(session)}[{stack.extra}]", *stack.packages.split())
    if stack.forced:
        install(*stack.forced.split())
    if stack.compiled:
        compiler = str(Path("tests/quick-c++").resolve())
        variables = {"CC": compiler, "CXX": compiler, "FORCE_ONLY_CPU": "1"}
        install("--no-build-isolation", *stack.compiled.split(), env=variables)
    ready.add(name)
    return python


def run_tests(session, kinds, recorders=(), options=()):
    unknown = set(session.posargs) - STACKS.keys()
    if unknown:
        session.error(f"no stack is called {', '.join(unknown)}; there are {', '.join(STACKS)}")
    failed = []
    for name in session.posargs or STACKS:
        paths = test_paths(session, name, kinds)
        if not paths and session.posargs:
            session.error(f"`make {session.name}` has no tests for {name}; tests/stacks.py says which target has")
        if not paths:
            continue
        for recorder in recorders if any("reference" in path for path in paths) else ():
            prepare(session, recorder)
        session.log(f"===== {name} =====")
        pytest = prepare(session, name).with_name("pytest")
        arguments = "-q", "-n2", "--dist=loadfile", "--durations=3", f"--ci={STACKS[name].lacks}", *options
        try:
            session.run(pytest, *arguments, *paths, external=True, log=False)
        except nox.command.CommandFailed:
            failed.append(name)
    if failed:
        session.error(f"failed on {', '.join(failed)}")


def test_paths(session, name, kinds):
    paths = []
    for kind in kinds:
        for pattern in getattr(STACKS[name], kind).split():
            paths += sorted(glob.glob(pattern)) or session.error(f"the stack {name} lists {pattern}, which is gone")
    return paths


def run_on(session, name, *arguments):
    session.run(prepare(session, name), *arguments, external=True)


@nox.session
def test(session):
    """What CI runs. A stack that is asked for by name runs all its quick tests."""
    kinds = ["ci", "full"] if session.posargs else ["ci"]
    run_tests(session, kinds, ["torch-1.4", "torch-1.7", "torch-1.8", "torch-1.12", "torch-2.13"])


@nox.session
def quick(session):
    """The tests that need no torch, on one small stack."""
    paths = "tests/engine", "tests/setup/test_reading.py", "tests/setup/test_dating.py", "tests/cli/test_scan.py"
    paths += "tests/cli/test_explain.py", "tests/cli/test_hazards.py", "tests/era/test_dates.py"
    session.run(prepare(session, "python-3.13").with_name("pytest"), "-q", "-n2", *paths, external=True)


@nox.session
def matrix(session):
    """Every stack, with the tests that are too slow for CI."""
    recorders = [*RECORDERS, "torch-1.8", "torch-1.11", "torch-1.12", "torch-2.13"]
    run_tests(session, ["ci", "full"], recorders, ["--matrix"])


@nox.session
def harmless(session):
    """The long comparisons of working programs with the shim on and off."""
    run_tests(session, ["harmless"], options=["--matrix"])


@nox.session
def gpu(session):
    """All that depends on a GPU. ONLY=cpu rehearses it without one."""
    (device,) = session.posargs or ["cuda"]
    pytest = prepare(session, "gpu").with_name("pytest")
    variables = {"TEST_DEVICE": device, "PATH": f"{pytest.parent.absolute()}{os.pathsep}{os.environ['PATH']}"}
    session.run(pytest, "-q", "-n2", "--matrix", "--ci=", "tests/gpu", env=variables, external=True)
    session.run(pytest.with_name("python"), "benchmarks/strided_on_device.py", device, external=True)


@nox.session(name="gpu-wheels")
def gpu_wheels(session):
    """Downloads all that `make gpu` installs, for a machine without a network."""
    stack = STACKS["gpu"]
    wanted = f"{build(session)}[{stack.extra}]", *stack.packages.split(), "--requirement=requirements-dev.txt"
    run_on(session, "gpu", "-m", "pip", "download", "--quiet", "--dest=gpu-wheels", *wanted)


@nox.session
def demo(session):
    run_on(session, "user", "examples/demo.py", ".nox/demo")


@nox.session
def crashes(session):
    for name in "torch-1.12", "torch-2.13", "torch-2.16":
        prepare(session, name)
    session.run(sys.executable, "examples/founding_crashes.py", FOLDER, external=True, log=False)


@nox.session
def benchmark(session):
    """ONLY picks scripts of benchmarks/. The kernel's and the scatter's have their own commands, in the docs."""
    for name in session.posargs or ["overhead", "era", "device", "scan", "explain", "setup"]:
        run_on(session, "torch-2.16", f"benchmarks/{name}.py")


@nox.session
def reference(session):
    """Rewrites the pages that are generated from the declarations."""
    session.run(sys.executable, "-m", "compatshim.cli.reference", "docs/patches.md", external=True)
    run_on(session, "user", "tools/era/write_table.py")


@nox.session
def tables(session):
    """Records the releases that are new in tools/tables/releases.py, and rewrites the generated rows."""
    session.run(sys.executable, "-m", "tools.tables", *session.posargs, external=True)


@nox.session
def recordings(session):
    """Runs the eras' test programs on the old releases, and rewrites their recordings."""
    run_on(session, "torch-2.16", "tools/era/record.py", *session.posargs)


@nox.session
def replay(session):
    """Makes the calls that old torch took on the newest."""
    run_on(session, "torch-2.16", "tools/replay/check.py", *session.posargs)


@nox.session(name="old-suites")
def old_suites(session):
    """Old libraries' own tests, on their own stack and under an era."""
    run_on(session, "torch-2.16", "tools/era/suites.py", *session.posargs)


@nox.session
def native(session):
    """The kernel under the sanitizers, and on the instruction sets that this CPU lacks."""
    session.run("tests/kernel/sanitize.sh", prepare(session, "torch-2.13").absolute(), external=True)
    session.run("tests/kernel/cross_check.sh", external=True)


@nox.session
def lint(session):
    for command in "ruff check", "ruff format --check", "mypy":
        session.run(*command.split(), external=True)
