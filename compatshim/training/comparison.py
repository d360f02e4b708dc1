"""`compare`: runs a program on its old stack and on today's, and tells whether they compute the same."""

from __future__ import annotations

import statistics
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Callable, NamedTuple, Sequence

from ..project import SetupError
from . import blame, differences
from .boot.compatshim_recorder.comparing import handover
from .differences import Difference
from .known_changes import changes_at
from .recording import Recording, record

#: Of the disk, for the weights and gradients that the new run has yet to read. One step takes 8 bytes a parameter.
MOST_BYTES = 2 * 10**9
#: The runs are `same` if their losses agree to this without being kept in step.
_SAME = 1e-5
_ON_BOTH_SIDES = {"CUDA_VISIBLE_DEVICES": "", "PYTHONHASHSEED": "0", "TORCHDYNAMO_DISABLE": "1"}
#: glibc then hands out memory filled with zeros, so that a tensor that has yet to be filled is no difference.
_WITH_CLEAN_MEMORY = {"MALLOC_PERTURB_": "255", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}


class Side(NamedTuple):
    command: list[str]
    variables: dict[str, str]


@dataclass
class Outcome:
    #: same, rounding, differs or unrepeatable.
    verdict: str
    losses: dict[str, list[float]]
    seconds_per_step: dict[str, float | None]
    step: int | None = None
    what: str | None = None
    detail: str | None = None
    place: str | None = None
    #: The id and the description of each known change that fits the place.
    causes: list[tuple[str, str]] = field(default_factory=list)


class Comparison:
    def __init__(
        self, old: Side, new: Side, project: Path, era: str, steps: int, seconds: float, say: Callable[[str], None]
    ) -> None:
        self.sides = {"old": old, "new": new}
        self.project, self.era, self.steps, self.seconds, self.say = project, era, steps, seconds, say

    def run(self) -> Outcome:
        """Raises a SetupError that names the side, if the program fails on one."""
        with tempfile.TemporaryDirectory(prefix="compatshim-compare-") as scratch:
            self.say(f"Running {self.steps} steps on the old stack, and on today's in lockstep with it")
            old, new = self._in_lockstep(Path(scratch, "lockstep"), self.steps)
            difference = differences.first_difference(old, new)
            self.say("Running on today's stack alone, for its own losses")
            free = self._record("new", "free", Path(scratch), self.steps)
            self._check("new", free)
            outcome = Outcome(
                "same" if _curves_agree(old.losses, free.losses) else "rounding",
                {"old": old.losses, "new": free.losses},
                {"old": _seconds_per_step(old), "new": _seconds_per_step(free)},
            )
            if difference:
                self.say(f"They part at step {difference.step}. Running both again, line by line")
                self._explain(outcome, difference, old, new, Path(scratch, "traces"))
        return outcome

    def _explain(self, outcome: Outcome, difference: Difference, old: Recording, new: Recording, folder: Path) -> None:
        outcome.verdict = "differs"
        outcome.step, outcome.what, outcome.detail, outcome.place = difference
        again = self._in_lockstep(folder, difference.step + 1, traced=difference)
        for side, first, second in zip(self.sides, (old, new), again):
            # The new run takes on the old one's weights, so it can repeat itself only if that does.
            if from_itself := differences.first_difference(_until(first, difference.step), _without_gaps(second)):
                outcome.verdict = "unrepeatable"
                outcome.step, outcome.what, _, outcome.place = from_itself
                outcome.detail = f"two runs on the {side} stack differ from each other, with the same seeds"
                return
        if culprit := blame.find_culprit(folder, difference):
            outcome.place, outcome.what, outcome.detail, cause = culprit
            outcome.causes = [("", cause)] if cause else []
        outcome.causes = outcome.causes or self._known_changes(outcome.place)

    def _in_lockstep(self, folder: Path, steps: int, traced: Difference | None = None) -> tuple[Recording, Recording]:
        """The new run starts when the old one has ended, or has filled its share of the disk and waits."""
        folder.mkdir()
        is_cancelled = threading.Event()

        def lead() -> Recording:
            try:
                return self._record("old", "lead", folder, steps, traced, is_cancelled)
            finally:
                (folder / handover.LEADER_ENDED).touch()

        with ThreadPoolExecutor(1) as threads:
            try:
                leader = threads.submit(lead)
                while not (leader.done() or (folder / handover.LEADER_WAITS).exists()):
                    is_cancelled.wait(0.05)
                if leader.done():
                    self._check("old", leader.result())
                new = self._record("new", "follow", folder, steps, traced)
                self._check("new", new)
                (folder / handover.FOLLOWER_ENDED).touch()
                old = leader.result()
            finally:
                is_cancelled.set()
        self._check("old", old)
        return old, new

    def _record(
        self,
        side: str,
        role: str,
        folder: Path,
        steps: int,
        traced: Difference | None = None,
        is_cancelled: threading.Event | None = None,
    ) -> Recording:
        plan = {
            "folder": str(folder),
            "project": str(self.project),
            "is_old": side == "old",
            "role": role,
            "most_bytes": MOST_BYTES,
            "traced_steps": [0, traced.step] if traced else [],
            "traces_gradients": traced is not None and traced.what == differences.GRADIENT,
        }
        command, variables = self.sides[side]
        variables = {**variables, **_ON_BOTH_SIDES, **(_WITH_CLEAN_MEMORY if traced else {})}
        options: dict[str, Any] = {"steps": steps, "seconds": self.seconds, "is_cancelled": is_cancelled}
        return record(command, cwd=Path.cwd(), variables=variables, echo=not traced, comparing=plan, **options)

    def _check(self, side: str, recording: Recording) -> None:
        stack = "the old stack" if side == "old" else "today's stack"
        if recording.timed_out:
            steps = len(recording.losses)
            raise SetupError(f"on {stack} the program made only {steps} steps in time; see --steps and --timeout")
        if recording.status or (recording.error and not recording.losses):
            advice = "--against takes a Python that runs it" if side == "old" else "`compatshim try` looks for a remedy"
            raise SetupError(f"the program fails on {stack}{self._failure(recording)}. {advice}")
        if not recording.losses:
            raise SetupError(f"on {stack} the program ended without a backward pass, so there is nothing to compare")

    def _failure(self, recording: Recording) -> str:
        error = recording.error
        if error is None:
            return f" with status {recording.status}"
        own = [it for it in error.frames if self.project in Path(it.file).parents and "site-packages" not in it.file]
        place = f" at {Path(own[-1].file).relative_to(self.project).as_posix()}:{own[-1].line}" if own else ""
        return f"{place}: {error.type}: {error.message.strip().splitlines()[-1] if error.message.strip() else ''}"

    def _known_changes(self, place: str | None) -> list[tuple[str, str]]:
        if not (place and self.era):
            return []
        file, _, line = place.rpartition(":")
        changes = changes_at(self.project / file, int(line), self.era, self.sides["new"].variables)
        return [(it.id, f"{it.fault} {it.remedy}") for it in changes]


def _curves_agree(old: Sequence[float], new: Sequence[float]) -> bool:
    return len(old) == len(new) and all(differences.losses_agree(*pair, _SAME) for pair in zip(old, new))


def _seconds_per_step(recording: Recording) -> float | None:
    """The median, without the first step, which includes the start."""
    steps = [event["seconds"] for event in recording.events if event["kind"] == "step" and event["rank"] == 0]
    return statistics.median(steps[1:]) if steps[1:] else None


def _until(recording: Recording, step: int) -> Recording:
    return replace(recording, losses=recording.losses[: step + 1])


def _without_gaps(recording: Recording) -> Recording:
    return replace(recording, events=[{**event, "gaps": None} for event in recording.events])
