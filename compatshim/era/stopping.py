"""The exception that stops a program whose era is in doubt."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class EraInDoubt(BaseException):
    """Two eras that the evidence allows give different values here, so the user has to choose one.

    place    "file:line"
    choices  what each `--era` gives, as text
    """

    def __init__(self, message: str, place: str = "", choices: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.place, self.choices = place, choices or {}


class InWorker:
    class EraInDoubt(EraInDoubt, Exception):
        """A pool hands only an Exception on to the program. For any other it loses its worker, and waits for ever."""


def stop(message: str, place: str, choices: dict[str, str]) -> None:
    """Raise EraInDoubt in such a way that it ends the program, from a thread or a worker process too."""
    import threading

    processes: Any = sys.modules.get("multiprocessing.process")
    is_in_a_thread = threading.current_thread() is not threading.main_thread()
    if is_in_a_thread:
        threading.excepthook = _ending_the_process(threading.excepthook)
    is_in_a_worker = is_in_a_thread or (processes is not None and processes.parent_process() is not None)
    raise (InWorker.EraInDoubt if is_in_a_worker else EraInDoubt)(message, place, choices)


def _ending_the_process(hook: Any) -> Any:
    def end_if_in_doubt(failure: Any) -> None:
        hook(failure)
        if isinstance(failure.exc_value, EraInDoubt):
            sys.stdout.flush()
            os._exit(1)

    return end_if_in_doubt
