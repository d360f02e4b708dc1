"""Runs any command for a few training steps, without letting it change the user's files."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
import tempfile
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from .processes import Program

BOOT_FOLDER = Path(__file__).with_name("boot")
_NOT_THE_PROGRAM = re.compile(r"^<|[/\\](lib[/\\]python[\d.]+t?|Lib)[/\\]|compatshim_recorder")
_SYSTEM_FOLDERS = "/dev", "/proc", "/sys"


class Frame(NamedTuple):
    file: str
    line: int
    function: str


@dataclass
class Error:
    """An exception that ended one of the program's processes."""

    type: str
    message: str
    #: The names of the type's base classes, nearest first.
    bases: list[str] = field(default_factory=list)
    #: The whole dotted name, for a ModuleNotFoundError.
    missing_module: str | None = None
    #: The path that an OSError is about.
    file: str | None = None
    #: Outermost first, with absolute paths.
    frames: list[Frame] = field(default_factory=list)
    #: What it was raised from or while handling, nearest first. That includes the original in a DataLoader's worker.
    causes: list[Error] = field(default_factory=list)

    def is_in_the_program(self) -> bool:
        return any(not _NOT_THE_PROGRAM.search(frame.file) for frame in self.frames)


@dataclass
class Recording:
    #: The command's exit status, negative for a signal. 0 if the recorder stopped it after the last step.
    status: int
    #: One for each backward pass, of the first process that made the most; of rank 0 in a distributed run.
    losses: list[float]
    reached_steps: bool
    timed_out: bool
    #: The last 200 KB of stdout and stderr together.
    output: str
    #: The first in any process. None if the program reached its steps; it may be there although the status is 0.
    error: Error | None
    #: Whether shell commands and compiled code were kept from the project's files too, and not only Python.
    fully_guarded: bool
    #: All that the processes have reported.
    events: list[dict[str, Any]] = field(default_factory=list, repr=False)


def record(
    command: list[str],
    *,
    cwd: Path,
    variables: dict[str, str],
    steps: int,
    seconds: float,
    echo: bool = True,
    use_mounts: bool = True,
    comparing: dict[str, Any] | None = None,
    is_cancelled: threading.Event | None = None,
) -> Recording:
    """Runs the command until it has made `steps` backward passes, has ended, or has taken `seconds`.

    `variables` are the program's whole environment. With `echo`, its output goes to stderr as it comes. Whatever it
    writes or deletes is undone, except in the caches of downloads and builds. Raises FileNotFoundError if there is no
    such command. `comparing` is the plan for the recorder's part of `compare`.
    """
    cwd = cwd.resolve()
    has_a_folder = bool(os.path.dirname(command[0]))
    executable = shutil.which(str(cwd / command[0]) if has_a_folder else command[0], path=variables.get("PATH"))
    if executable is None:
        raise FileNotFoundError(f"there is no command {command[0]}")
    scratch = Path(tempfile.mkdtemp(prefix="compatshim-recording-")).resolve()
    try:
        _prepare(scratch, command, cwd, variables, steps, comparing)
        command = [executable, *command[1:]]
        if use_mounts and sys.platform == "linux":
            command = [sys.executable, "-I", "-S", str(BOOT_FOLDER.with_name("mounts.py")), str(scratch), *command]
        program = Program(command, cwd, _with_the_recorder(variables, scratch, cwd), scratch)
        return _follow(program, scratch, cwd, seconds, echo, is_cancelled or threading.Event())
    finally:
        _remove(scratch)


def _prepare(
    scratch: Path,
    command: list[str],
    cwd: Path,
    variables: dict[str, str],
    steps: int,
    comparing: dict[str, Any] | None,
) -> None:
    named = [cwd / word.rpartition("=")[2] for word in command[1:]]
    linked = [entry for entry in cwd.iterdir() if entry.is_symlink()]
    likely_written = [Path(os.path.realpath(path)) for path in [cwd, Path.home(), scratch.parent, *named, *linked]]
    unprotected = [scratch, *_shared_caches(variables), *([Path(comparing["folder"])] if comparing else [])]
    plan = {
        "steps": steps,
        "recorder_pid": os.getpid(),
        "mount": [str(folder) for folder in dict.fromkeys(likely_written) if _is_ordinary_folder(folder)],
        "unprotected": [*map(os.path.realpath, unprotected), *_SYSTEM_FOLDERS],
        "written": str(scratch / "written"),
        "hidden": str(scratch / "hidden"),
        "comparing": comparing,
    }
    (scratch / "plan.json").write_text(json.dumps(plan))
    (scratch / "mounted.json").write_text("[]")
    (scratch / "events.jsonl").touch()
    (scratch / "hidden").mkdir()


def _is_ordinary_folder(path: Path) -> bool:
    return os.path.isdir(path) and not any(Path(folder) in [path, *path.parents] for folder in _SYSTEM_FOLDERS)


def _shared_caches(variables: dict[str, str]) -> list[Path]:
    """Pretrained weights and compiled extensions are kept, so that the next run need not fetch or build them again.

    So is what goes into an activated environment from `setup`, such as the libraries' bytecode.
    """
    cache = Path(variables.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    hugging_face = Path(variables.get("HF_HOME") or cache / "huggingface")
    folders = [
        Path(variables.get("TORCH_HOME") or cache / "torch", "hub"),
        Path(variables.get("TORCH_EXTENSIONS_DIR") or cache / "torch_extensions"),
        Path(variables.get("HF_HUB_CACHE") or hugging_face / "hub"),
        cache / "compatshim",
    ]
    if "VIRTUAL_ENV" in variables:  # Or each run would compile torch's bytecode anew.
        folders += Path(variables["VIRTUAL_ENV"]).glob("lib/*/site-packages")
    for folder in folders:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError:  # The program cannot write there either.
            pass
    environment = Path(variables.get("VIRTUAL_ENV") or os.devnull)
    return [*folders, environment] if (environment / "compatshim.json").exists() else folders


def _with_the_recorder(variables: dict[str, str], scratch: Path, cwd: Path) -> dict[str, str]:
    return {
        **variables,
        "COMPATSHIM_RECORDER": str(BOOT_FOLDER),
        "COMPATSHIM_RECORDING": str(scratch),
        "PYTHONPATH": os.pathsep.join(filter(None, [str(BOOT_FOLDER), variables.get("PYTHONPATH")])),
        "PYTHONUNBUFFERED": "1",
        "PWD": str(cwd),
    }


def _follow(
    program: Program, scratch: Path, cwd: Path, seconds: float, echo: bool, is_cancelled: threading.Event
) -> Recording:
    stream = sys.stderr if echo else None
    deadline = time.monotonic() + seconds
    events: list[dict[str, Any]] = []
    try:
        with open(scratch / "events.jsonl", "rb") as journal:
            while True:
                status = program.status()
                news = _read_events(journal)
                events += news
                program.pass_output(stream)
                is_done = any(event["kind"] == "done" and event["rank"] == 0 for event in news)
                if is_done or status is not None or time.monotonic() > deadline:
                    break
                if is_cancelled.wait(0.05):
                    break
    finally:
        program.kill()
        program.close()
    timed_out = status is None and not is_done
    status = 0 if is_done else program.status() or 0
    mounted = map(Path, json.loads((scratch / "mounted.json").read_text()))
    return Recording(
        status=status,
        losses=_losses(events),
        reached_steps=is_done,
        timed_out=timed_out,
        output=program.output(),
        error=None if is_done else _first_error(events),
        fully_guarded=any(folder == cwd or folder in cwd.parents for folder in mounted),
        events=events,
    )


def _read_events(journal: Any) -> list[dict[str, Any]]:
    events = []
    while (line := journal.readline()).endswith(b"\n"):
        events.append(json.loads(line))
    journal.seek(-len(line), os.SEEK_CUR)  # The rest of that line is yet to come.
    return events


def _losses(events: list[dict[str, Any]]) -> list[float]:
    by_process: dict[int, list[float]] = {}
    for event in events:
        if event["kind"] == "step" and event["rank"] == 0:
            by_process.setdefault(event["pid"], []).append(event["loss"])
    return max(by_process.values(), key=len, default=[])


def _first_error(events: list[dict[str, Any]]) -> Error | None:
    """Prefers one in the program's own code: a tool that it starts, such as `pip list`, may fail without harm."""
    in_workers: list[dict[str, Any]] = []
    errors = []
    for event in events:
        if event["kind"] == "worker_error":
            in_workers = in_workers or event["chain"]
        elif event["kind"] == "error":
            chain = event["chain"]
            is_raised_again = any(function == "reraise" for _, _, function in chain[0]["frames"][-1:])
            error, *causes = map(_error, chain + in_workers if is_raised_again else chain)
            error.causes = causes
            errors.append(error)
    return next(iter([*filter(Error.is_in_the_program, errors), *errors]), None)


def _error(facts: dict[str, Any]) -> Error:
    return Error(**{**facts, "frames": [Frame(*frame) for frame in facts["frames"]]})


def _remove(scratch: Path) -> None:
    """The kernel, and some programs, leave folders that their owner may not enter."""
    for parent, folders, _ in os.walk(scratch):
        for folder in (Path(parent, name) for name in folders):
            if not folder.is_symlink():
                folder.chmod(0o700)
    shutil.rmtree(scratch, ignore_errors=True)
