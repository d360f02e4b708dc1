"""The Makefile's targets: builds the stacks of tests/stacks.py with uv, installs the wheel, and runs things there."""

import glob
import os
import shlex
import shutil
import sys
from pathlib import Path

import nox

sys.path.insert(0, "tests")
from stacks import RECORDERS, STACKS

nox.options.default_venv_backend = "none"
DIST, FOLDER = Path(".nox/dist"), Path(".nox/stacks")
TEST_TOOLS = ["pytest", "pytest-xdist", "hypothesis", "pip"]
# pip's local wheel folders mean nothing to uv unless they are handed over.
FIND_LINKS = [f"--find-links={path}" for path in os.environ.get("PIP_FIND_LINKS", "").split()]
ready = set()


def build(session):
    if DIST not in ready:
        shutil.rmtree(DIST, ignore_errors=True)
        session.run("uv", "build", "--quiet", "--out-dir", DIST, external=True)
        ready.add(DIST)
    return next(DIST.glob("*.whl"))


def prepare(session, name):
    """Returns the stack's interpreter."""
    stack, python = {**STACKS, **RECORDERS}[name], FOLDER / name / "bin" / "python"
    if name in ready:
        return python

    def install(*arguments, **options):
        command = "uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", python, *FIND_LINKS
        session.run(*command, *arguments, external=True, **options)

    if not python.exists():
        pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
        base = next(pyenv.glob(f"versions/{stack.python}.*/bin/python"), stack.python)
        session.run("uv", "venv", "--quiet", "--clear", "--python", base, FOLDER / name, external=True)
    if name in RECORDERS:
        install(*stack.packages.split())
    else:
        install("--reinstall-package", "compatshim", build(session), *TEST_TOOLS, *stack.packages.split())
    if stack.forced:
        install(*stack.forced.split())
    if stack.compiled:
        compiler = str(Path("tests/quick-c++").resolve())
        variables = {"CC": compiler, "CXX": compiler, "FORCE_ONLY_CPU": "1"}
        install("--no-build-isolation", *stack.compiled.split(), env=variables)
    ready.add(name)
    return python


def run_tests(session, kinds, recorders=(), markers=""):
    unknown = set(session.posargs) - STACKS.keys()
    if unknown:
        session.error(f"no stack is called {', '.join(unknown)}; there are {', '.join(STACKS)}")
    failed = []
    for name in session.posargs or STACKS:
        paths = [path for kind in kinds for word in getattr(STACKS[name], kind).split() for path in glob.glob(word)]
        if not paths:
            continue
        for recorder in recorders if any("reference" in path for path in paths) else ():
            prepare(session, recorder)
        session.log(f"===== {name} =====")
        pytest = prepare(session, name).with_name("pytest")
        try:
            options = shlex.split(f"-q -n 2 --dist loadfile --durations 3 -m '{markers}'")
            session.run(pytest, *options, *sorted(paths), external=True, log=False)
        except nox.command.CommandFailed:
            failed.append(name)
    if failed:
        session.error(f"failed on {', '.join(failed)}")


@nox.session
def test(session):
    """The stacks that CI runs."""
    run_tests(session, ["ci"], ["torch-1.7", "torch-1.8", "torch-1.12", "torch-2.13"], "not matrix")


@nox.session
def matrix(session):
    """Every stack, with the tests that are too slow for CI."""
    run_tests(session, ["ci", "full"], [*RECORDERS, "torch-1.8", "torch-1.11", "torch-1.12", "torch-2.13"])


@nox.session
def harmless(session):
    """The long comparisons of working programs with the shim on and off."""
    run_tests(session, ["harmless"])


@nox.session
def demo(session):
    for name in "torch-1.12", "torch-2.13", "torch-2.16":
        prepare(session, name)
    session.run(sys.executable, "examples/demo.py", FOLDER, external=True, log=False)


@nox.session
def benchmark(session):
    """What the shim costs a program that does not need it."""
    for name in session.posargs or ["torch-1.12", "torch-2.13"]:
        session.run(prepare(session, name), "benchmarks/overhead.py", external=True)


@nox.session
def native(session):
    """The kernel under the sanitizers, and on the instruction sets that this CPU lacks."""
    session.run("tests/kernel/sanitize.sh", prepare(session, "torch-2.13").absolute(), external=True)
    session.run("tests/kernel/cross_check.sh", external=True)


@nox.session
def lint(session):
    for command in "ruff check", "ruff format --check", "mypy":
        session.run(*command.split(), external=True)
