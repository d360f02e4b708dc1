"""Runs uv, which does all the resolving, downloading and installing."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
import tempfile
from datetime import date
from pathlib import Path
from typing import Any, Callable, Iterable, NamedTuple, Sequence, TypeVar

from packaging.version import Version

from ..project import SetupError, missing_extra
from ..project.package_files import parse_toml
from . import commands
from .commands import Refused, Say

OLDEST_UV = "0.9"
#: On a cold cache, resolving may have to download wheels.
_RESOLVING_SECONDS = 600
_NO_NETWORK = re.compile(
    r"network was disabled|[Nn]etwork connectivity is disabled|Failed to fetch|error sending request|dns error"
)
_NOT_ALLOWED = re.compile(r"401 Unauthorized|403 Forbidden")
_Item = TypeVar("_Item")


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

    def __init__(self, scratch: Path, say: Say) -> None:
        self.scratch, self.say = scratch, say
        self.program = _find_program()
        self.python = sys.executable
        self._answers: dict[object, Release | None] = {}
        #: What the setup.py of these distributions imports without asking for it.
        self.build_needs: dict[str, list[str]] = {}
        #: Why each of these releases does not build. Finding out is slow.
        self.unbuildable: dict[str, str] = {}
        version = self.run("--version").split()[1]
        if Version(version) < Version(OLDEST_UV):
            raise SetupError(f"setup needs uv {OLDEST_UV} or later, and {self.program} is {version}")

    def run(
        self,
        *words: object,
        doing: str = "asking the index",
        seconds: float | None = _RESOLVING_SECONDS,
        show_progress: bool = False,
        metadata: Iterable[dict[str, Any]] = (),
        variables: dict[str, str] | None = None,
    ) -> str:
        """`metadata` stands in for that of these releases, which uv then neither builds nor judges."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        settings = [f"[[dependency-metadata]]\n{toml_lines(entry)}" for entry in metadata]
        if settings and self.build_needs:
            settings.append(f"[extra-build-dependencies]\n{toml_lines(self.build_needs)}")
        (folder / "uv.toml").write_text("".join(settings), encoding="utf-8")
        variables = {"NO_COLOR": "1", "UV_NO_WRAP": "1", **(variables or {})}
        if words[:2] != ("python", "install"):
            variables["UV_PYTHON_DOWNLOADS"] = "never"
        options = ["--config-file", "uv.toml"] if settings and "UV_NO_CONFIG" in os.environ else []
        done = commands.run(
            [self.program, *options, *words],
            cwd=folder,
            say=self.say,
            doing=doing,
            seconds=seconds,
            variables=variables,
            on_the_terminal=show_progress and sys.stderr.isatty(),
        )
        if not done.returncode:
            return done.stdout
        errors = done.stderr or "see uv's message above"
        if "The build backend returned an error" not in errors:
            if refusal := _NOT_ALLOWED.search(errors):
                raise SetupError(f"the package index answers {refusal[0]}; check its address and your credentials")
            if _NO_NETWORK.search(errors):
                raise SetupError(f"the package index cannot be reached; check the network. uv says: {_gist(errors)}")
        raise Refused(_gist(errors), errors)

    def file(self, lines: Iterable[object]) -> str:
        descriptor, name = tempfile.mkstemp(suffix=".txt", dir=self.scratch)
        with open(descriptor, "w", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)
        return name

    def resolve(
        self,
        requirements: Iterable[object],
        *options: object,
        preferred: Iterable[object] = (),
        metadata: Iterable[dict[str, Any]] = (),
    ) -> dict[str, str]:
        """Returns names and versions. uv keeps the versions that it finds in its output file, where they fit."""
        output = self.file(preferred)
        self._compile(requirements, "--output-file", output, "--no-annotate", *options, metadata=metadata)
        return dict(re.findall(r"^([\w.-]+)==(\S+)", Path(output).read_text(encoding="utf-8"), re.MULTILINE))

    def lock(self, wanted: dict[str, str], *options: object) -> str:
        """Returns a pylock.toml with just these packages: for each name, the last release that fits its specifier."""
        requirements = [name + specifier for name, specifier in wanted.items()]
        unread = [{"name": name} for name in wanted]
        return self._compile(requirements, "--no-deps", "--format=pylock.toml", *options, metadata=unread)

    def newest(
        self, wanted: dict[str, str], until: date | None = None, wheels: bool = False, python_version: str = ""
    ) -> dict[str, Release]:
        """For each name, the last release by that day that fits its specifier. A name that has none is left out."""
        options = [f"--exclude-newer={until}T23:59:59Z"] if until else []
        options += ["--only-binary=:all:"] if wheels else []
        options += [f"--python-version={python_version}"] if python_version else []

        def ask(names: Sequence[str]) -> None:
            lock = parse_toml(self.lock({name: wanted[name] for name in names}, *options))
            for release in map(_release, lock.get("packages", [])):
                self._answers[keys[release.name]] = release

        keys = {name: (name + specifier, until, wheels, python_version) for name, specifier in wanted.items()}
        for name in all_that_can(ask, [name for name in wanted if keys[name] not in self._answers]):
            self._answers[keys[name]] = None
        return {name: release for name in wanted if (release := self._answers.get(keys[name]))}

    def release_days(self, versions: dict[str, str]) -> dict[str, date]:
        wanted = {name: f"=={version}" for name, version in versions.items()}
        releases = self.newest(wanted)
        releases.update(self.newest({name: wanted[name] for name in wanted.keys() - releases}, python_version="3.7"))
        return {name: release.day for name, release in releases.items() if release.day}

    def install(self, versions: dict[str, str], python: object, *options: object, **how: Any) -> None:
        """Installs exactly these releases, whatever they ask for. `how` goes to `run`."""
        requirements = self.file(f"{name}=={version}" for name, version in versions.items())
        words = "pip", "install", "--no-deps", "--python", python, "--requirements", requirements
        # Only these very releases go unread, since a build may need another one with all that it asks for.
        unread = [{"name": name, "version": version} for name, version in versions.items()]
        self.run(*words, *self.build_options(versions), *options, metadata=unread, **how)

    def build_options(self, names: Iterable[str] = ()) -> list[str]:
        """Builds get an old setuptools, since later ones refuse many an old setup.py. torch needs a later one."""
        bound = "<70" if self.build_needs.keys().isdisjoint(names) else "<81"
        return ["--build-constraints", self.file([f"setuptools{bound}"])]

    def _compile(self, requirements: Iterable[object], *options: object, metadata: Iterable[dict[str, Any]]) -> str:
        words = "pip", "compile", self.file(requirements), "--no-header", "--python", self.python
        return self.run(*words, *self.build_options(), *options, metadata=metadata)


def toml_lines(table: dict[str, Any]) -> str:
    """JSON's strings, booleans and lists are TOML's too."""
    return "".join(f"{json.dumps(key)} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in table.items())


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
    return " ".join(re.sub(r"[├╰│─▶]+|cause:", " ", ": ".join([message.rstrip(), *causes[-1:]])).split())[:600]
