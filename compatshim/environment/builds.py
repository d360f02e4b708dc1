"""What --build does: runs the project's own build, and builds dependencies from their source against the new torch."""

from __future__ import annotations

import contextlib
import os
import re
import tempfile
from datetime import date
from pathlib import Path
from typing import Iterator

from ..project import SetupError
from ..project.needs import Origin, without_passwords
from . import commands, usual_toolkit
from .commands import Refused
from .compiler import first_error
from .uv import Uv

#: mmcv's operators take half an hour on two cores.
_BUILD_SECONDS = 2 * 3600
_CLONE_SECONDS = 900
_GIT_VARIABLES = {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file"}


@contextlib.contextmanager
def _cython_output_kept(project: Path) -> Iterator[None]:
    """Cython overwrites the C file beside a .pyx, which the project may have committed."""
    kept = {}
    for folder, subfolders, names in os.walk(project):
        subfolders[:] = [it for it in subfolders if not (it.startswith(".") or it == "site-packages")]
        stems = {name[: -len(".pyx")] for name in names if name.endswith(".pyx")}
        for file in (Path(folder, stem + suffix) for stem in stems for suffix in (".c", ".cpp")):
            if file.is_file():
                kept[file] = file.read_bytes(), file.stat().st_mtime
    try:
        yield
    finally:
        for file, (text, time) in kept.items():
            if not file.exists() or file.read_bytes() != text:
                file.write_bytes(text)
                os.utime(file, (time, time))  # With a later time it would pass for up to date.


class Builder:
    """Each method raises Refused with the first real error."""

    def __init__(self, uv: Uv, environment: Path, project: Path, era: str, torch: str) -> None:
        self.uv, self.environment, self.project = uv, environment, project
        self.python = commands.python_in(environment)
        # With these named outright, a dependency's sources are old code too, wherever uv has unpacked them.
        old_code = {"COMPATSHIM_ERA": era or "none", "COMPATSHIM_OLD": "./"}
        self.variables = {**commands.variables_for(environment), **old_code}
        # uv keeps built wheels by their settings, and one that was built for another torch would not load.
        self.cache_key = f"--config-setting=compatshim=torch-{torch}-{era}"

    def build_origin(self, origin: Origin, day: date | None) -> Origin:
        """Returns the origin at the very revision that was built."""
        if origin.is_a_folder:
            requirement = str(self.project / origin.location)
        elif origin.location:
            origin = origin._replace(revision=origin.revision or self._commit_of(origin, day))
            requirement = f"git+{origin.location}@{origin.revision}"
            requirement += f"#subdirectory={origin.subdirectory}" if origin.subdirectory else ""
        else:
            requirement = f"{origin.name}=={origin.revision}"
        self._install(origin.name, requirement)
        return origin

    def build_the_project(self) -> None:
        """Does what `pip install -e .` does, but leaves it to compatshim_project.pth to find the project."""
        site_packages = commands.site_packages_in(self.environment)
        before = set(site_packages.glob("*.pth"))
        with _cython_output_kept(self.project):
            self._install("the project", "--editable", str(self.project), **self._toolkit_for("setup.py"))
        for added in set(site_packages.glob("*.pth")) - before:  # It holds a full path, which a copy would follow.
            added.unlink()

    def build_in_place(self, script: str) -> None:
        doing = f"building {os.path.dirname(script)}"
        self.uv.say(f"Running {script}")
        with tempfile.TemporaryDirectory(dir=self.uv.scratch) as objects, _cython_output_kept(self.project):
            command = [
                self.python,
                os.path.basename(script),
                "build_ext",
                "--build-lib",
                os.curdir,
                "--build-temp",
                objects,
            ]
            done = commands.run(
                command,
                cwd=(self.project / script).parent,
                say=self.uv.say,
                doing=doing,
                seconds=_BUILD_SECONDS,
                variables={**self.variables, **self._toolkit_for(script)},
            )
        if done.returncode:
            raise Refused(first_error(done.stdout + done.stderr))

    def _toolkit_for(self, script: str) -> dict[str, str]:
        folder = Path(tempfile.mkdtemp(dir=self.uv.scratch))
        return usual_toolkit.variables_for(self.project / script, self.environment, folder)

    def _install(self, name: str, *requirement: str, **more_variables: str) -> None:
        self.uv.say(f"Building {name}")
        words = "pip", "install", "--no-deps", "--no-build-isolation", "--no-sources", "--python", self.python
        variables = {**self.variables, **_GIT_VARIABLES, **more_variables}
        try:
            self.uv.run(
                *words,
                self.cache_key,
                *requirement,
                doing=f"building {name}",
                seconds=_BUILD_SECONDS,
                variables=variables,
            )
        except Refused as refusal:
            raise Refused(first_error(refusal.log) if "build backend" in refusal.log else str(refusal)) from None
        except SetupError as error:  # A repository that cannot be reached is no reason to give up the rest.
            raise Refused(without_passwords(str(error))) from None

    def _commit_of(self, origin: Origin, day: date | None) -> str:
        """Returns the last commit on the project's day, or the first one if the repository is younger."""
        with tempfile.TemporaryDirectory(dir=self.uv.scratch) as clone:
            self._git(origin, clone, "clone", "--quiet", "--bare", "--filter=tree:0", "--", origin.location, os.curdir)
            log = self._git(origin, clone, "log", "--first-parent", "--format=%H %cd", "--date=short")
        commits = re.findall(r"(\w+) (\S+)", log)
        return next((commit for commit, made in commits if made <= str(day or date.today())), commits[-1][0])

    def _git(self, origin: Origin, folder: str, *words: str) -> str:
        doing = f"reading the history of {origin.name}"
        try:
            done = commands.run(
                ["git", *words],
                cwd=Path(folder),
                say=self.uv.say,
                doing=doing,
                seconds=_CLONE_SECONDS,
                variables=_GIT_VARIABLES,
            )
        except FileNotFoundError:
            raise Refused("git is not installed") from None
        if done.returncode:
            raise Refused(without_passwords(done.stderr.strip().partition("\n")[0]))
        return done.stdout
