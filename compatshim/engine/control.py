"""The calls behind `compatshim.status`, `enable`, `disable` and `disabled`."""

from __future__ import annotations

import threading
from contextlib import contextmanager
from typing import Iterator, NamedTuple, Sequence

from . import activation, lifecycle, selection, settings, state

#: Callers of enable and disable take turns, but never wait for good: the one before may need their import.
TURN_SECONDS = 10

_turn = threading.RLock()


class PatchStatus(NamedTuple):
    id: str
    state: str
    reason: str


def status() -> list[PatchStatus]:
    activation.read_plugins()
    lifecycle.load_package(state.INTERPRETER)
    patches = lifecycle.patches()
    lifecycle.register(patches)
    records = [state.records[patch.id] for patch in patches]
    for record in records:
        record.update()
    return [PatchStatus(record.patch.id, record.state, record.reason) for record in records]


def choose(globs: Sequence[str], on: bool) -> None:
    with _changing_selection():
        selection.add(globs, on)


@contextmanager
def disabled(globs: Sequence[str]) -> Iterator[None]:
    with _changing_selection():
        rules = selection.add(globs, on=False, temporary=True)
    try:
        yield
    finally:
        with _changing_selection():
            selection.remove(rules)


@contextmanager
def _changing_selection() -> Iterator[None]:
    has_turn = _turn.acquire(timeout=TURN_SECONDS)
    try:
        yield
        if not settings.SWITCHED_OFF:
            activation.read_plugins()
            lifecycle.update_all()
            lifecycle.check_globs()
    finally:
        if has_turn:
            _turn.release()
