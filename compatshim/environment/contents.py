"""Brings an environment's packages and settings into line with a plan, and leaves alone what the user has added."""

from __future__ import annotations

import os
import re
import shutil
from datetime import date
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any, Callable

from packaging.utils import canonicalize_name

from ..engine import settings
from ..era import snapshot
from ..patches import known
from ..project import SetupError
from ..project.needs import Origin, parse
from ..project.project import Project
from ..source.sources import files_in
from ..startup import block, settings_file
from ..startup.installer import write_file
from . import commands, own_wheel
from .builds import Builder
from .commands import Refused
from .compiler import cuda_requirements
from .interpreter import Interpreter
from .lock import Lock
from .plan import Plan
from .uv import Uv, all_that_can

_PROJECT_PATH = "compatshim_project.pth"


def installed_in(environment: Path) -> dict[str, metadata.Distribution]:
    found = metadata.distributions(path=[str(commands.site_packages_in(environment))])
    return {canonicalize_name(it.metadata["Name"]): it for it in found if it.metadata["Name"]}


def added_by_the_user(environment: Path, lock: Lock) -> dict[str, str]:
    """Returns the releases that setup did not put there, upgrades included."""
    ours = {**lock.versions, **{origin.name: version for origin, version in lock.built.items()}}
    versions = {name: it.version for name, it in installed_in(environment).items() if name != "compatshim"}
    return {name: version for name, version in versions.items() if ours.get(name) != version}


class NotInstalled(SetupError):
    def __init__(self, reasons: dict[str, str]) -> None:
        super().__init__("; ".join(f"{release} cannot be installed: {why}" for release, why in reasons.items()))
        self.releases = list(reasons)


class Contents:
    def __init__(self, folder: Path, uv: Uv, python: Interpreter, project: Project, earlier: Lock | None) -> None:
        self.folder, self.uv, self.project = folder, uv, project
        self.python = commands.python_in(folder)
        self.versions = dict(earlier.versions) if earlier else {}
        self.built = dict(earlier.built) if earlier else {}
        #: The first real error of each build that failed.
        self.build_errors: dict[str, str] = {}
        if not earlier:
            uv.run("venv", "--relocatable", "--no-project", "--python", python.path, folder)
        self.site_packages = commands.site_packages_in(folder)
        # Until the imports have been tried, no dependency may find a file of the project.
        write_file(self.site_packages / _PROJECT_PATH, None)
        uv.run("pip", "install", "--no-deps", "--reinstall", "--python", self.python, own_wheel.write(folder))
        sitecustomize = self.site_packages / "sitecustomize.py"
        text = sitecustomize.read_bytes() if sitecustomize.exists() else None
        write_file(sitecustomize, block.added_to(block.without(text)))

    def install(self, plan: Plan, users: dict[str, str], lock_file: Path | None = None) -> None:
        """With `lock_file`, the wheels are the very ones that it names."""
        if plan.versions.get("torch") != self.versions.get("torch"):
            self.uninstall([origin.name for origin in self.built])
            self.built = {}
        built = {known.facts_of(origin.name).name for origin in self.built}
        wanted = {name: version for name, version in plan.versions.items() if name not in users and name not in built}
        installed = installed_in(self.folder)
        still_needed = _needed_by(set(users), installed)
        self.uninstall([name for name in self.versions if name not in wanted and name not in still_needed])
        self.versions = {name: it for name, it in self.versions.items() if name in still_needed and name not in users}
        missing = {name: it for name, it in wanted.items() if name not in installed or installed[name].version != it}
        if missing:
            self.uv.say(f"Installing {len(missing)} packages" if len(missing) > 1 else f"Installing {min(missing)}")
        how: dict[str, Any] = {"doing": "installing", "seconds": None, "show_progress": True}
        try:
            if lock_file:
                copy = shutil.copy(lock_file, self.uv.scratch / "pylock.toml")  # uv goes by the name.
                self.uv.run("pip", "install", "--python", self.python, "-r", copy, *self.uv.build_options(), **how)
            elif ordinary := {name: it for name, it in missing.items() if name not in plan.wheels_for}:
                with_tools = {name: ordinary.pop(name) for name in ordinary.keys() & self.uv.build_needs}
                for versions in ordinary, with_tools:  # Each as it was built for the plan.
                    self._install_or_name_the_culprits(versions, how)
            for name in missing.keys() & plan.wheels_for:
                self.uv.install({name: missing[name]}, self.python, "--python-version", plan.wheels_for[name], **how)
        except Refused as refusal:
            raise SetupError(f"the packages cannot be installed: {refusal}") from None
        self.versions.update(wanted)

    def _install_or_name_the_culprits(self, versions: dict[str, str], how: dict[str, Any]) -> None:
        failed = all_that_can(
            lambda names: self.uv.install({it: versions[it] for it in names}, self.python, **how), list(versions)
        )
        self.versions.update({name: version for name, version in versions.items() if name not in failed})
        if failed:
            raise NotInstalled({f"{name}=={versions[name]}": reason for name, reason in failed.items()})

    def uninstall(self, names: list[str]) -> None:
        if names:
            self.uv.run("pip", "uninstall", "--python", self.python, *names)

    def cuda_compiler(self) -> list[str]:
        """Returns the requirements for the compiler that goes with the installed torch."""
        file = self.site_packages / "torch" / "version.py"
        found = re.search(r"^cuda\b.*= '([\d.]+)'", file.read_text(), re.MULTILINE) if file.exists() else None
        return cuda_requirements(found[1]) if found else []

    def build_origins(self, origins: list[Origin], era: str, day: date | None) -> dict[str, str]:
        """Returns what the built packages need in turn, with the reasons."""
        builder, needs = self._builder(era), {}
        for origin in origins:
            is_built = any(it[:2] == origin[:2] and origin.revision in ("", it.revision) for it in self.built)
            if is_built or origin.name in self.build_errors:
                continue
            without_operators = known.facts_of(origin.name).name
            before = {name: it.version for name, it in installed_in(self.folder).items()}
            if without_operators != origin.name or not origin.location:
                self.uninstall(list({without_operators} & before.keys()))
            try:
                origin = builder.build_origin(origin, day)
            except Refused as refusal:
                self.build_errors[origin.name] = str(refusal)
                continue
            for name, it in installed_in(self.folder).items():
                if name == origin.name or before.get(name) != it.version:
                    self.built[origin._replace(name=name)] = it.version
                    self.versions.pop(known.facts_of(name).name, None)
                    needs.update(_requirements_of(name, it))
        return needs

    def build_the_project(self, plan: Plan, era: str, build_all: bool) -> None:
        builder, before = self._builder(era), installed_in(self.folder)
        files_before = set(self.project.code.files)
        for script in plan.own_builds.extensions if build_all else plan.own_builds.likely_needed:
            self._noting_errors(script, partial(builder.build_in_place, script))
        if plan.own_builds.is_installable:
            self._noting_errors("the project", builder.build_the_project)
        for name, it in installed_in(self.folder).items():
            if name not in before:
                self.built[Origin(name, os.curdir, "setup.py", is_a_folder=True)] = it.version
        snapshot.take(self.folder, self.project.folder, [])
        snapshot.add(self.folder, map(Path, set(files_in([str(self.project.folder)], [])) - files_before))

    def _noting_errors(self, name: str, build: Callable[[], None]) -> None:
        try:
            build()
        except Refused as refusal:
            self.build_errors[name] = str(refusal)

    def _builder(self, era: str) -> Builder:
        return Builder(self.uv, self.folder, self.project.folder, era, self.versions.get("torch", ""))

    def write_settings(self, chosen: dict[str, Any], old: list[str]) -> None:
        old = [*old, *(it.name for it in self.built if it.location != os.curdir)]
        values = {"hint": True, **chosen, "old": list(dict.fromkeys([*old, *chosen.get("old", [])]))}
        write_file(self.folder / os.path.basename(settings.FILE), settings_file.text_of(values))

    def record_old_code(self) -> None:
        stored = settings.read_file(str(self.folder / os.path.basename(settings.FILE)))
        names = [entry for entry in stored["old"] if not os.path.isabs(entry)]
        snapshot.take(self.folder, self.project.folder, names)

    def put_on_the_path(self, folders: list[Path], place: Path) -> None:
        """Does for these folders what `pip install -e` would, but so that the project can be moved or copied."""
        final_site_packages = place / self.site_packages.relative_to(self.folder)
        is_inside = self.project.folder in place.parents
        lines = [os.path.relpath(folder, final_site_packages) if is_inside else str(folder) for folder in folders]
        if any(len(line.splitlines()) > 1 for line in lines):
            raise SetupError("the name of a folder of the project holds a line break; rename it")
        if lines:
            write_file(self.site_packages / _PROJECT_PATH, os.fsencode("\n".join(lines) + "\n"))


def _requirements_of(name: str, distribution: metadata.Distribution) -> dict[str, str]:
    needs = filter(None, (parse(text, name) for text in distribution.requires or []))
    return {str(need): f"needed by {name}" for need in needs if need.applies_on("3.8")}


def _needed_by(names: set[str], installed: dict[str, metadata.Distribution]) -> set[str]:
    found: set[str] = set()
    while names:
        found |= names
        texts = [text for name in names & installed.keys() for text in installed[name].requires or []]
        names = {need.name for text in texts if (need := parse(text, "")) and need.applies_on("3.8")} - found
    return found
