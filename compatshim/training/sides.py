"""Makes ready the two sides of `compare`: the project's environment, and its old stack."""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from ..engine import settings
from ..environment import commands, lock, old_stack, setup
from ..environment.uv import Uv
from ..project import SetupError, dating
from ..project.project import Project
from ..startup.settings_file import as_flags
from .comparison import Side

#: For a shell script that drops the recorder's PYTHONPATH. On today's side compatshim does this.
_START_LINE = (
    "import os, sys; 'COMPATSHIM_RECORDER' in os.environ and "
    "(sys.path.append(os.environ['COMPATSHIM_RECORDER']), __import__('compatshim_recorder'), sys.path.pop())\n"
)


class Sides(NamedTuple):
    old: Side
    new: Side
    project: Path
    #: The project's time. The new side may have been told to run without it.
    era: str
    #: For "old" and "new", the version of each distribution and of Python.
    releases: dict[str, dict[str, str]]


def prepare(program: list[str], place: Path | None, against: str, chosen: dict[str, Any], say: commands.Say) -> Sides:
    """`program` is as `try` takes it. The chosen settings hold for these runs; only a new environment stores them."""
    folder = setup.project_around(Path.cwd().resolve())
    place = place or folder / ".venv"
    old_python = _named_python(against) if against else None
    scripts = [word for word in program if word.endswith(".py") and os.path.isfile(word)]
    script = os.path.relpath(os.path.realpath(scripts[0]), folder) if scripts else ""
    if not lock.find(place):
        setup.ensure(
            folder, place, {name: it for name, it in chosen.items() if settings.era_named(str(it))}, say, script
        )
    project = Project(folder, script)
    stored = settings.read_file(str(place / os.path.basename(settings.FILE)))
    era = settings.era_named(chosen.get("era", "")) or settings.era_named(stored.get("era", ""))
    if old_python is None:
        era, old_python = _build_the_old_stack(project, era, place, say)

    users = commands.users_environment()
    if stored.get("era_limits"):  # With the era in doubt, the run would stop. Here it is that of the old stack.
        chosen = {"era": era, **chosen}
    flags = {f"COMPATSHIM_{flag[2:].upper()}": text for flag, text in as_flags(chosen).items()}
    new_variables = {**users, **commands.variables_for(place), **flags, "COMPATSHIM_DEVICE": "cpu"}
    old_variables = {name: value for name, value in users.items() if not name.startswith(("COMPATSHIM", "VIRTUAL_ENV"))}
    old_variables.update(
        COMPATSHIM="0",
        PATH=os.pathsep.join([str(old_python.parent), users.get("PATH", os.defpath)]),
        PYTHONPATH=os.pathsep.join(map(str, filter(None, [users.get("PYTHONPATH"), project.found.import_root]))),
    )
    new_python = commands.python_in(place)
    releases = {"old": old_stack.releases_of(old_python), "new": old_stack.releases_of(new_python)}
    old, new = (
        Side(_old_command(program, old_python, new_python), old_variables),
        Side(_command(program, new_python), new_variables),
    )
    return Sides(old, new, folder, era, releases)


def _named_python(name: str) -> Path:
    found = shutil.which(os.path.expanduser(name))
    if found is None:
        raise SetupError(f"--against: there is no program {name}")
    python = Path(os.path.abspath(found))  # Not its real path, which would leave a virtual environment.
    if "torch" not in old_stack.releases_of(python):
        raise SetupError(f"--against: {name} has no torch")
    return python


def _build_the_old_stack(project: Project, era: str, place: Path, say: commands.Say) -> tuple[str, Path]:
    with tempfile.TemporaryDirectory(prefix="compatshim-compare-") as scratch:
        uv = Uv(Path(scratch), say)
        dated = dating.find_era(project, uv.release_days)
        if era and not (dated and dated.era == era):
            dated = dating.at(era, "the environment")
        if dated is None:
            raise SetupError(
                "nothing tells which releases the project was written for; name them with --era or --against"
            )
        choices = lock.read(lock.find(place) or place).choices
        python = old_stack.ensure(project, dated.era, dated.day, choices, uv)
    (commands.site_packages_in(python.parents[1]) / "compatshim_recorder.pth").write_text(_START_LINE)
    return dated.era, python


def _command(program: list[str], python: Path) -> list[str]:
    return program[1:] if program[0] == "--" else [str(python), *program]


def _old_command(program: list[str], old_python: Path, new_python: Path) -> list[str]:
    """The project's own console scripts are only in today's environment, and any Python can run them."""
    is_a_name = program[0] == "--" and not os.path.dirname(program[1])
    if is_a_name and new_python.with_name(program[1]).is_file() and not old_python.with_name(program[1]).exists():
        return [str(old_python), str(new_python.with_name(program[1])), *program[2:]]
    return _command(program, old_python)
