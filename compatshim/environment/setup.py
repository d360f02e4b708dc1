"""One project and its environment: what was asked for, the plan that follows, and the building of it."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import tempfile
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, Iterator

from ..diagnose import causes
from ..engine import settings
from ..era import precompile, record
from ..isolation import hardware
from ..patches import known
from ..project import SetupError, dating
from ..project.dating import Dated
from ..project.needs import from_git_line, parse
from ..project.own_builds import own_builds
from ..project.project import Project
from . import commands, draft, interpreter, lock, mending, trial
from .choices import Choices
from .commands import Say
from .contents import Contents, NotInstalled, added_by_the_user
from .lock import Lock
from .plan import Decision, Plan, Planner
from .trial import FailedImport
from .uv import Uv

_MOST_REMEDIES = 8


@contextlib.contextmanager
def opened(folder: Path, place: Path, asked: Choices, say: Say, **options: Any) -> Iterator[Setup]:
    with tempfile.TemporaryDirectory(prefix="compatshim-setup-") as scratch:
        yield Setup(folder, place, asked, Uv(Path(scratch), say), **options)


def ensure(folder: Path, place: Path, chosen: dict[str, Any], say: Say, script: str = "") -> None:
    """Builds the environment, with --build, if there is none. Settings that are given are stored in it."""
    check_place(place, folder)
    is_new = not lock.find(place)
    if is_new or chosen:
        with opened(
            folder, place, Choices(build=is_new, build_all=False, settings=chosen), say, script=script
        ) as setup:
            setup.build(try_imports=False)


def project_around(folder: Path) -> Path:
    """Returns the nearest folder with an environment of setup's or a list of requirements, within the work tree."""
    for candidate in [folder, *folder.parents]:
        if candidate == Path.home():
            break
        has_a_list = any((candidate / name).is_file() for name in ("requirements.txt", "setup.py", "pyproject.toml"))
        if lock.find(candidate / ".venv") or (candidate / ".git").exists() or (has_a_list and candidate == folder):
            return candidate
    return folder


def check_place(place: Path, project: Path) -> None:
    if place == project or place in project.parents:
        raise SetupError(f"the environment cannot be {place}, which holds the project")
    is_free = not os.path.lexists(place) or (place.is_dir() and not any(place.iterdir()))
    if not is_free and not lock.find(place):
        raise SetupError(f"{place} exists, and setup did not make it. Remove it, or name another place with --env")


class Setup:
    def __init__(
        self, folder: Path, place: Path, asked: Choices, uv: Uv, script: str = "", lock_file: Path | None = None
    ) -> None:
        """`asked` overrules what an earlier setup of the place was asked. With `lock_file`, nothing is chosen anew."""
        self.place, self.uv, self.lock_file = place, uv, lock_file
        draft.remove_abandoned(place)
        uv.say(f"Reading {folder}")
        self.project = Project(folder, script)
        found = lock.find(place)
        self.earlier = lock.read(found) if found else None
        self._locked = lock.read(lock_file) if lock_file else None
        #: The releases that the user has put into the environment, and that stay as they are.
        self.users = added_by_the_user(place, self.earlier) if self.earlier else {}
        self.choices = self._with_what_is_remembered(asked)
        self.why_this_torch = ""
        self.torch, self.python = self._torch_and_python()
        uv.python = self.python.path
        self.dated = self._date(asked)
        self.planner = Planner(self.project, uv, self.python, self.torch, self.dated.day if self.dated else None)
        #: The first real error of each build that failed.
        self.build_errors: dict[str, str] = {}
        # What an earlier setup has built stays, but only --build may run the project's code again.
        self._built_for = (self.choices.build and not asked.build, asked.build_all)
        self.plan = self.make_plan()

    @property
    def era(self) -> str:
        return self.dated.era if self.dated else ""

    def make_plan(self) -> Plan:
        if locked := self._locked:
            origins = [origin for origin in locked.built if origin.location != os.curdir]
            return Plan(locked.versions, locked.old, locked.wheels_for, origins, own_builds(self.project))
        plan = self.planner.plan(self.choices)
        decisions = [it for it in plan.decisions if it.name not in self.users]
        decisions += [Decision(name, "kept", "", it, "you installed it", "") for name, it in sorted(self.users.items())]
        if self.why_this_torch:
            decisions = [it._replace(reason=self.why_this_torch) if it.name == "torch" else it for it in decisions]
        old = [name for name in plan.old if name not in self.users]
        return plan._replace(versions={**plan.versions, **self.users}, old=old, decisions=tuple(decisions))

    def build(self, *, try_imports: bool = True) -> list[FailedImport]:
        """Makes the environment as the plan says. If that fails, an earlier one is as it was."""
        check_place(self.place, self.project.folder)
        aside = self._place_for_another_python()
        if aside:
            self.earlier, self.users = None, {}
        with draft.draft_for(self.place, as_a_copy=self.earlier is not None) as folder:
            contents = Contents(folder, self.uv, self.python, self.project, self.earlier)
            for home in self.place, self.lock_file.parent if self.lock_file else self.place:
                if record.exists(str(home)) and not record.exists(str(folder)):
                    shutil.copytree(home / record.FOLDER, folder / record.FOLDER)
            self._fill(contents)
            failures = self._try_imports(contents) if try_imports else []
            scripts = self.plan.own_builds.extensions if self.choices.build else []
            roots = [self.project.found.import_root, *((self.project.folder / it).parent for it in scripts)]
            contents.put_on_the_path(list(filter(None, roots)), self.place)
            precompile.run_in(contents.python, commands.clean_environment())
            wheels_for = {name: it for name, it in self.plan.wheels_for.items() if name in contents.versions}
            made = Lock(self.python.minor, contents.versions, wheels_for, contents.built, self.plan.old, self.choices)
            lock.write(made, self.uv, folder, self.place, self.project)
            check_place(self.place, self.project.folder)
            if aside:
                self.place.rename(aside)
                self.uv.say(f"The earlier environment has another Python. It is now {aside}")
        draft.remove_abandoned(self.place)
        self.earlier = made
        return failures

    def _fill(self, contents: Contents) -> None:
        exact = self.lock_file if self.lock_file and self.lock_file.suffix == ".toml" else None
        try:
            contents.install(self.plan, self.users, exact)
        except NotInstalled as error:
            # What only a moved package needs has not been built yet. Named outright, it gets a survey of its own.
            if self._locked:
                raise
            self._learn(dict.fromkeys(error.releases, "needed by a package that was moved"), contents)
        contents.write_settings(self.choices.settings, self.plan.old)
        has_built, has_built_all = self._built_for
        if self.choices.build and (not has_built or (self.choices.build_all and not has_built_all)):
            self._run_builds(contents)
        contents.record_old_code()

    def _run_builds(self, contents: Contents) -> None:
        for _ in range(_MOST_REMEDIES):
            builds = self.plan.own_builds
            has_operators = any(known.facts_of(it.name).is_built or not it.location for it in self.plan.origins)
            if builds.has_cuda or (has_operators and hardware.gpus()):
                self._learn(dict.fromkeys(contents.cuda_compiler(), "the compiler for CUDA"), contents)
            self._learn(contents.build_origins(self.plan.origins, self.era, self.planner.day), contents)
            contents.build_the_project(self.plan, self.era, self.choices.build_all)
            # A setup.py often imports what no list names.
            missing = [
                known.distribution_of(causes.Failure(it).missing_module) for it in contents.build_errors.values()
            ]
            lacking = dict.fromkeys(filter(None, set(missing) - self.choices.learned.keys()), "imported by a setup.py")
            if not lacking or self._locked:
                break
            self._learn(lacking, contents)
            contents.build_errors = {}
        contents.write_settings(self.choices.settings, self.plan.old)
        self._built_for, self.build_errors = (True, self.choices.build_all), contents.build_errors

    def _learn(self, requirements: dict[str, str], contents: Contents) -> None:
        """Installs what the builds need too. The project's own choice of a release stands."""
        listed = {need.name for need in self.project.needs}
        new = {text: why for text, why in requirements.items() if (it := parse(text, why)) and it.name not in listed}
        if new.keys() - self.choices.learned.keys() and not self._locked:
            self.choices = replace(self.choices, learned={**self.choices.learned, **new})
            self.plan = self.make_plan()
        contents.install(self.plan, self.users)  # This also puts back what a failed build was to replace.

    def _try_imports(self, contents: Contents) -> list[FailedImport]:
        required = self.project.required_imports()
        supplied = {it.name for it in self.plan.decisions if it.action == "supplied"}  # Only old code gets those.
        names = {it.module for it in required if known.distribution_of(it.module) not in supplied}
        modules = sorted({name.rsplit(".", depth)[0] for name in names for depth in range(name.count(".") + 1)})
        at_start = [f"{it.module}." for it in required if it.at_start]
        failures: dict[str, list[FailedImport]] = {}

        def attempt() -> list[str]:
            self.uv.say("Importing the project's dependencies")
            found = failures[repr(self.choices)] = trial.failed_imports(
                contents.python, modules, self.uv.scratch, self.uv.say
            )
            # A name that only a side script lacks is no reason to move a package.
            matter = [
                it for it in found if "." not in it.module or any(name.startswith(f"{it.module}.") for name in at_start)
            ]
            return [it.traceback for it in matter if not it.is_absent]

        mender = mending.Mender(self, contents.folder, lambda: self._fill(contents), only_packages=True)
        mender.mend(attempt, 0 if self._locked else _MOST_REMEDIES)
        return failures[repr(self.choices)]

    def _with_what_is_remembered(self, asked: Choices) -> Choices:
        source = self._locked or self.earlier
        if source is None:
            return replace(asked, settings={name: value for name, value in asked.settings.items() if value})
        before = source.choices
        stored = before.settings if self._locked else self._stored_settings()
        merged = {name: value for name, value in {**stored, **asked.settings}.items() if value or name == "hint"}
        named = {*map(_name_in, asked.added), *asked.without}
        named |= {*known.TORCH_FAMILY, *filter(_COMES_WITH_TORCH.match, self.users)} if asked.torch else set()
        if self.earlier:
            self.earlier.versions.update({name: self.users.pop(name) for name in named & self.users.keys()})
        return Choices(
            torch=asked.torch or self.users.get("torch", "").partition("+")[0] or before.torch,
            python=asked.python,
            build=asked.build or before.build,
            build_all=asked.build_all,
            added=(*(text for text in before.added if _name_in(text) not in named), *asked.added),
            without=(*(name for name in before.without if name not in named), *asked.without),
            learned={text: why for text, why in before.learned.items() if _name_in(text) not in named},
            rejected={name: it for name, it in before.rejected.items() if name not in named},
            settings=merged,
        )

    def _stored_settings(self) -> dict[str, Any]:
        """Returns the environment's settings, without the old code that the earlier plan named."""
        file = self.place / os.path.basename(settings.FILE)
        try:
            stored = settings.read_file(str(file))
        except (OSError, ValueError) as error:
            raise SetupError(f"cannot read {file}: {error}. Mend or remove it") from None
        assert self.earlier is not None
        planned = {*self.earlier.old, *(it.name for it in self.earlier.built), str(self.project.folder)}
        stored["old"] = [entry for entry in stored.get("old", []) if entry not in planned]
        return {name: value for name, value in stored.items() if name != "format"}

    def _torch_and_python(self) -> tuple[str | None, interpreter.Interpreter]:
        source, torch = self._locked or self.earlier, self.choices.torch
        if self._locked:
            return self._locked.versions.get("torch"), interpreter.without_torch(
                self.uv, self.choices.python or self._locked.python
            )
        python = self.choices.python or (source.python if source else None)
        if not torch and not self.project.uses_torch():
            return None, interpreter.without_torch(self.uv, python)
        if torch:
            releases = f"=={torch}" if torch.count(".") > 1 else f"=={torch}.*"
        elif "UV_TORCH_BACKEND" in os.environ:  # Then the builds come from torch's own index, which has more.
            releases = ""
        else:
            releases, self.why_this_torch = hardware.torch_for(hardware.gpus())
            if not releases and source and "torch" in source.versions:  # A second setup changes no numbers.
                releases = f"=={source.versions['torch']}"
        if (
            source
            and not self.choices.python
            and not self.uv.newest({"torch": releases}, wheels=True, python_version=source.python)
        ):
            python = None
        return interpreter.with_torch(self.uv, releases, python)

    def _date(self, asked: Choices) -> Dated | None:
        """Finds the era, and notes it in the settings. An earlier setup's stands, whatever was written since."""
        chosen = {name: value for name, value in self.choices.settings.items() if name not in ("era", "era_limits")}
        era, limits = self.choices.settings.get("era"), self.choices.settings.get("era_limits")
        if "era" in asked.settings:
            era, limits = asked.settings["era"] or settings.NO_ERA, None
        found = None if self._locked else dating.find_era(self.project, self.uv.release_days)
        if era and not settings.era_named(era):
            found = None
        elif era:
            named = dating.at(era, "--era" if "era" in asked.settings else "the earlier setup")
            is_as_found = found and (
                found.era == era or (found.limits and found.limits[0] <= named.day <= found.limits[1])
            )
            day = max(named.day, found.day) if found and is_as_found and "era" not in asked.settings else named.day
            found = named._replace(day=day, limits=limits and tuple(map(date.fromisoformat, limits)))
        if found or era:
            chosen["era"] = found.era if found else settings.NO_ERA
        if found and found.limits:
            chosen["era_limits"] = [day.isoformat() for day in found.limits]
        self.choices = replace(self.choices, settings=chosen)
        return found

    def _place_for_another_python(self) -> Path | None:
        """Returns where an earlier environment goes that cannot be reused. It may hold files of the user's."""
        if self.earlier is None or (
            self.earlier.python == self.python.minor and commands.python_in(self.place).exists()
        ):
            return None
        names = (f"{self.place.name}-earlier{number or ''}" for number in range(1000))
        return next(path for path in map(self.place.with_name, names) if not os.path.lexists(path))


_COMES_WITH_TORCH = re.compile(r"nvidia-|cuda-|triton$")


def _name_in(requirement: str) -> str:
    found = parse(requirement, "") or from_git_line(requirement, "")
    return found.name if found else requirement
