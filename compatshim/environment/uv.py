"""Runs uv, which does all the resolving, downloading and installing."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from datetime import date
from pathlib import Path
from typing import Any, Callable, Iterable, NamedTuple, Sequence, TypeVar

from packaging.version import Version

from ..patches import tables
from ..project import SetupError, missing_extra
from ..project.package_files import parse_toml

OLDEST_UV = "0.9"
_NO_NETWORK = re.compile(
    r"network was disabled|[Nn]etwork connectivity is disabled|Failed to fetch|error sending request|dns error"
)
_Item = TypeVar("_Item")


class Refused(SetupError):
    """uv ran, and could not resolve or build what it was asked for."""


class Release(NamedTuple):
    name: str
    version: str
    #: None if the index does not say.
    day: date | None
    #: Of its wheels for the environment's Python, one is pure Python; or there are some, and none is.
    is_pure: bool
    is_compiled: bool

    def __str__(self) -> str:
        return f"{self.name}=={self.version}"


class Uv:
    """It runs in `scratch`, so that it reads no uv.toml, pyproject.toml or .python-version of the project's."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.program = _find_program()
        self.python = sys.executable
        self._answers: dict[object, Release | None] = {}
        version = self.run("--version").split()[1]
        if Version(version) < Version(OLDEST_UV):
            raise SetupError(f"setup needs uv {OLDEST_UV} or later, and {self.program} is {version}")

    def run(self, *words: object, show_progress: bool = False) -> str:
        show_progress = show_progress and sys.stderr.isatty()
        process = subprocess.Popen(
            [self.program, *map(str, words)],
            cwd=self.scratch,
            env={**clean_environment(), "NO_COLOR": "1", "UV_NO_WRAP": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=None if show_progress else subprocess.PIPE,
            errors="replace",
            start_new_session=True,
        )
        try:
            output, errors = process.communicate()
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # With any compiler that it started.
            process.wait()
            raise
        if not process.returncode:
            return output
        errors = errors or "see uv's message above"
        if _NO_NETWORK.search(errors) and "The build backend returned an error" not in errors:
            raise SetupError(f"the package index cannot be reached; check the network. uv says: {_gist(errors)}")
        raise Refused(_gist(errors))

    def file(self, lines: Iterable[object]) -> str:
        descriptor, name = tempfile.mkstemp(suffix=".txt", dir=self.scratch)
        with open(descriptor, "w", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)
        return name

    def resolve(
        self, requirements: Iterable[object], *options: object, preferred: Iterable[object] = ()
    ) -> dict[str, str]:
        """Names and versions. uv keeps the versions that it finds in its output file, where they fit."""
        output = self.file(preferred)
        self._compile(requirements, "--output-file", output, "--no-annotate", *options)
        return dict(re.findall(r"^([\w.-]+)==(\S+)", Path(output).read_text(encoding="utf-8"), re.MULTILINE))

    def newest(
        self, wanted: dict[str, str], until: date | None = None, wheels: bool = False, python_version: str = ""
    ) -> dict[str, Release]:
        """For each name, the last release by that day that fits its specifier. A name that has none is left out."""

        def ask(names: Sequence[str]) -> None:
            options = ["--no-deps", "--format=pylock.toml"]
            options += [f"--exclude-newer={until}T23:59:59Z"] if until else []
            options += ["--only-binary=:all:"] if wheels else []
            options += [f"--python-version={python_version}"] if python_version else []
            lock = parse_toml(self._compile((name + wanted[name] for name in names), *options))
            for release in map(_release, lock.get("packages", [])):
                self._answers[keys[release.name]] = release

        keys = {name: (name + specifier, until, wheels, python_version) for name, specifier in wanted.items()}
        for name in all_that_can(ask, [name for name in wanted if keys[name] not in self._answers]):
            self._answers[keys[name]] = None
        return {name: release for name in wanted if (release := self._answers.get(keys[name]))}

    def install(
        self, requirements: Iterable[object], python: object, *options: object, show_progress: bool = False
    ) -> None:
        words = "pip", "install", "--no-deps", "--python", python, "--requirements", self.file(requirements)
        self.run(*words, *self._common(), *options, show_progress=show_progress)

    def _compile(self, requirements: Iterable[object], *options: object) -> str:
        return self.run(
            "pip", "compile", self.file(requirements), "--no-header", "--python", self.python, *self._common(), *options
        )

    def _common(self) -> list[str]:
        return ["--build-constraints", self.file([tables.BUILD_CONSTRAINTS])]


def all_that_can(action: Callable[[Sequence[_Item]], None], items: Sequence[_Item]) -> dict[_Item, str]:
    """uv refuses a whole batch for one bad item. Does the rest, and returns the bad ones with uv's reasons."""
    if not items:
        return {}
    try:
        action(items)
        return {}
    except Refused as refusal:
        if len(items) == 1:
            return {items[0]: str(refusal)}
        words = set(re.findall(r"[a-z0-9][a-z0-9-]*", str(refusal)))
    named = [item for item in items if str(item).partition("=")[0] in words]
    first = named if 0 < len(named) < len(items) else items[: len(items) // 2]
    return {**all_that_can(action, first), **all_that_can(action, [item for item in items if item not in first])}


def clean_environment() -> dict[str, str]:
    """Without what would make another environment's Python load this one's packages or settings."""
    ours = ("COMPATSHIM", "PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)}


def _find_program() -> str:
    try:
        from uv import find_uv_bin

        return find_uv_bin()
    except (ImportError, FileNotFoundError):
        if program := shutil.which("uv"):
            return os.path.abspath(program)
    raise missing_extra("uv")


def _release(package: dict[str, Any]) -> Release:
    wheels = package.get("wheels", [])
    times = [file["upload-time"] for file in [*wheels, package.get("sdist", {})] if "upload-time" in file]
    is_pure = any("-none-any.whl" in (wheel.get("url") or wheel["path"]) for wheel in wheels)
    day = min(times).date() if times else None
    return Release(package["name"], package["version"], day, is_pure, is_compiled=bool(wheels) and not is_pure)


def _gist(errors: str) -> str:
    """uv's error without its progress lines and hints; of a failed build's output, the last error."""
    start = re.search(r"^\s*(error:|×)", errors, re.MULTILINE)  # noqa: RUF001
    message, *output = re.split(r"\[std(?:out|err)\]", errors[start.end() if start else 0 :].partition("hint:")[0])
    message = message.partition("The build backend")[0] if output else message
    causes = re.findall(r"^\s*((?:\w*Error|error): .*)", "".join(output), re.MULTILINE)
    return " ".join(
        re.sub(r"[├╰│─▶]+|cause:", " ", f"{message.rstrip()}{': ' * bool(causes)}{''.join(causes[-1:])}").split()
    )[:600]
