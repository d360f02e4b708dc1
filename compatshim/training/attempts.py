"""`try`: runs a program until it trains, and between the runs mends its environment."""

from __future__ import annotations

import linecache
import os
import shlex
import signal
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..diagnose import causes
from ..diagnose.causes import Failure
from ..engine.declaration import Change
from ..environment import commands, lock, setup
from ..environment.choices import Choices
from ..environment.mending import Mend, Mender
from ..project import SetupError
from .recording import Error, Recording, record

MOST_REMEDIES = 12


@dataclass
class Result:
    losses: list[float]
    #: The shell's line that trains from now on.
    command: str
    runs: int
    mends: list[Mend]
    build_errors: dict[str, str]
    failure: Failure | None = None
    #: As `causes.whose_fault` says, or "time".
    fault: str = ""
    changes: list[Change] = field(default_factory=list)


class Attempts:
    def __init__(self, program: list[str], place: Path | None, steps: int, seconds: float, say: commands.Say) -> None:
        """`program` is a script or `-m` and a module, with their arguments, or `--` and a command."""
        self.program, self.steps, self.seconds, self.say = program, steps, seconds, say
        self.folder = setup.project_around(Path.cwd().resolve())
        self.place = place or self.folder / ".venv"
        scripts = [word for word in program if word.endswith(".py") and os.path.isfile(word)]
        self.script = os.path.relpath(os.path.realpath(scripts[0]), self.folder) if scripts else ""
        self._setup: setup.Setup | None = None
        self._runs = 0
        #: The last run under each set of choices.
        self._recordings: dict[str, Recording] = {}

    def train(self, settings: dict[str, Any], show_plan: Any) -> Result:
        """`show_plan` is called with the setup before a new environment is built."""
        setup.check_place(self.place, self.folder)
        is_new = not lock.find(self.place)
        first = None
        if not is_new and not settings:  # A program that trains needs no plan, and no network.
            first = self._run()
            if not _log_of(first) or first.timed_out:
                return self._result(first, [])
        asked = Choices(build=is_new, build_all=False, settings=settings)
        try:
            with setup.opened(self.folder, self.place, asked, self.say, script=self.script) as opened:
                self._setup = opened
                if is_new:
                    show_plan(opened)
                if first is None:
                    opened.build(try_imports=False)
                else:
                    self._recordings[repr(opened.choices)] = first
                mender = Mender(opened, self.place, lambda: opened.build(try_imports=False))
                mends = mender.mend(self._attempt, MOST_REMEDIES)
                return self._result(self._recordings[repr(opened.choices)], mends)
        except SetupError as error:
            if first is None:
                raise
            self.say(f"No remedy can be tried: {error}")
            return self._result(first, [])

    def _attempt(self) -> list[str]:
        assert self._setup is not None
        choices = repr(self._setup.choices)
        if choices not in self._recordings:
            self._recordings[choices] = self._run()
        log = _log_of(self._recordings[choices])
        return [log] if log else []

    def _run(self) -> Recording:
        self._runs += 1
        self.say(f"Run {self._runs}, for {self.steps} steps. Whatever it writes is thrown away")
        # The user's own variables, such as COMPATSHIM_DISABLE, hold as they will in the plain command.
        variables = {**commands.users_environment(), **commands.variables_for(self.place)}
        command = self._command(str(commands.python_in(self.place)))
        recording = record(command, cwd=Path.cwd(), variables=variables, steps=self.steps, seconds=self.seconds)
        if not recording.fully_guarded and self._runs == 1:
            self.say("This system allows no private mounts, so what a shell command of the program has written stays")
        return recording

    def _command(self, python: str) -> list[str]:
        if self.program[0] == "--":
            return self.program[1:]
        if not (self._setup and self._setup.choices.launch):
            return [python, *self.program]
        takes_a_rank = any(b"--local_rank" in text or b"--local-rank" in text for text in self._reached_texts())
        launcher = "torch.distributed.launch" if takes_a_rank else "torch.distributed.run"
        return [python, "-m", launcher, "--nproc_per_node", "1", *self.program]

    def _reached_texts(self) -> list[bytes]:
        assert self._setup is not None
        project = self._setup.project
        return [text for file, text in project.code.texts.items() if os.path.realpath(file) in project.reached]

    def _plain_command(self) -> str:
        python = commands.python_in(self.place)
        if self.folder in self.place.parents:
            python = Path(os.path.relpath(python))
        line = shlex.join(self._command(str(python)))
        if self.program[0] != "--":
            return line
        if sys.platform == "win32":
            return f"{python.with_name('activate')} && {line}"
        return f'PATH={shlex.quote(os.path.abspath(python.parent))}:"$PATH" {line}'

    def _result(self, recording: Recording, mends: list[Mend]) -> Result:
        build_errors = self._setup.build_errors if self._setup else {}
        result = Result(recording.losses, self._plain_command(), self._runs, mends, build_errors)
        if log := _log_of(recording):
            result.failure = Failure(log)
            result.fault, result.changes = ("time", []) if recording.timed_out else causes.whose_fault(result.failure)
        return result


def _log_of(recording: Recording) -> str:
    """Returns the failure as Python would print it, or nothing if the run made its steps or ended well."""
    if recording.reached_steps:
        return ""
    if recording.timed_out:
        return "TimeoutError: the program did not make its steps in time"
    if recording.error and (recording.status or (recording.error.is_in_the_program() and not recording.losses)):
        errors = [*recording.error.causes[::-1], recording.error]
        return "\nThe above exception was the direct cause of the following exception:\n\n".join(map(_as_text, errors))
    if recording.status < 0:
        return f"ChildProcessError: the program was ended by {signal.Signals(-recording.status).name}"
    return (recording.output.strip() or f"the program ended with status {recording.status}") if recording.status else ""


def _as_text(error: Error) -> str:
    lines = ["Traceback (most recent call last):"]
    for file, line, function in error.frames:
        linecache.checkcache(file)  # A remedy may have replaced the file.
        lines += [f'  File "{file}", line {line}, in {function}', f"    {linecache.getline(file, line).strip()}"]
    name = error.type if error.type.endswith(("Error", "Exception", "InDoubt")) else f"Exception: {error.type}"
    return "\n".join([*lines, f"{name}: {error.message}", ""])
