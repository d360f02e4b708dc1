"""Finds when a project's code was written, from git or from the files' own dates."""

from __future__ import annotations

import os
import re
import subprocess
from datetime import date, timedelta
from pathlib import Path
from typing import Iterable, NamedTuple

from .evidence import FIRST_DAY
from .project import Project

_CHANGE = re.compile(r"(?P<added>\d+)\t\d+\t(?:\0(?P<renamed_from>[^\0]+)\0)?(?P<file>[^\0]+)\0")
_A_YEAR = timedelta(days=365)
#: A commit that adds fewer lines repairs something, and says nothing of the release that the code was run on.
_LINES_OF_WORK = 10


class History(NamedTuple):
    #: The days by which a tenth, half and nine tenths of the lines had been written. The first may be unknown.
    begun: date | None
    middle: date
    nearly_done: date
    #: The last commit that was more than a repair, and the last of all.
    last_work: date
    last_change: date
    what: str


def history_of(project: Project) -> History | None:
    """Goes by the files that use torch or that the main script imports, since another part may be years older."""
    code = project.code
    files = [file for file, text in code.texts.items() if b"torch" in text or os.path.realpath(file) in project.reached]
    files = files or code.files
    return _from_git(project.folder, set(map(project.label, files))) or _from_dates_of(files)


def _from_git(folder: Path, files: set[str]) -> History | None:
    # A downloaded .git/config can name programs for checking signatures and for comparing files.
    log = ["log", "--no-show-signature", "--no-ext-diff", "--no-textconv", "--format=%x01%ad", "--date=short"]
    paths = ["--", "*.py" if any(file.endswith(".py") for file in files) else "*.ipynb"]
    commits = []
    if _git(folder, "rev-parse", "--is-shallow-repository").strip() == "false":
        for entry in _git(folder, *log, "--numstat", "-z", "-M", "--relative", *paths).split("\1")[1:]:
            changes = [it for it in _CHANGE.finditer(entry) if it["file"] in files]
            files.update(it["renamed_from"] for it in changes if it["renamed_from"])
            if changes:
                added = sum(int(it["added"]) for it in changes)
                commits.append((_plausible(date.fromisoformat(entry[:10])), added))
    if commits:
        commits.sort()
        begun, middle, nearly_done = (_day_by_which(commits, share) for share in (0.1, 0.5, 0.9))
        last_work = max([nearly_done, *(day for day, added in commits if added >= _LINES_OF_WORK)])
        last_work = max(day for day, _ in commits if day <= last_work + _A_YEAR)  # So soon, a repair may be a port.
        return History(
            begun,
            middle,
            nearly_done,
            last_work,
            commits[-1][0],
            f"git's history, which has half of the code by {middle}",
        )
    # A shallow or a partial clone.
    if last := _git(folder, *log, "-1", *paths)[1:11]:
        day = _plausible(date.fromisoformat(last))
        return History(None, day, day, day, day, f"the last commit of a clone without history, on {day}")
    return None


def _day_by_which(commits: list[tuple[date, int]], share: float) -> date:
    wanted, written = share * sum(added for _, added in commits), 0
    for day, added in commits:
        written += added
        if written >= wanted:
            return day
    return commits[-1][0]


def _plausible(day: date) -> date:
    return min(max(day, FIRST_DAY), date.today())


def _git(folder: Path, *words: str) -> str:
    """Returns nothing where git is missing, fails or takes over a minute."""
    variables = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    variables["GIT_NO_LAZY_FETCH"] = "1"
    command = ["git", "-c", "protocol.allow=never", *words]
    try:
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, check=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace")


def _from_dates_of(files: Iterable[str]) -> History | None:
    """The files in GitHub's archives carry the day of the commit. A few that the user has saved since do not count."""
    times = sorted(map(os.path.getmtime, filter(os.path.isfile, files)))
    day = date.fromtimestamp(times[(len(times) - 1) // 2] if times else 0)
    if not FIRST_DAY <= day <= date.today() - _A_YEAR:  # A plain copy gives every file today's date.
        return None
    return History(None, day, day, day, day, f"the day on which the code was last saved, {day}")
