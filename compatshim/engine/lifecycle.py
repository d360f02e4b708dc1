"""Keeps every patch in the state that the selection and the imported releases call for."""

from __future__ import annotations

import sys
from _thread import RLock, allocate_lock  # type: ignore[attr-defined,unused-ignore]
from contextlib import contextmanager
from typing import Iterable, Iterator, NamedTuple, Sequence

from . import activation, catalogue, reporting, selection, settings, too_late, versions
from .activation import INTERPRETER
from .changes import Changes
from .declaration import Patch

#: Plugins are read when one of these is first imported.
PLUGIN_TRIGGERS = ("torch", "mxnet")
#: Callers of enable and disable take turns, but never wait for good: the one before may need their import.
TURN_SECONDS = 10


class PatchStatus(NamedTuple):
    id: str
    state: str
    reason: str


class Record:
    """One patch in this process."""

    def __init__(self, patch: Patch) -> None:
        self.patch = patch
        self.status = PatchStatus(patch.id, "waiting", f"{patch.target} is not imported yet")
        self._changes: Changes | None = None
        self._busy = allocate_lock()
        self._unsettled = self._stale = False

    def settle(self, late: bool = False, afresh: bool = False) -> None:
        """Never waits, as an import may be waiting for us: a thread that is at work here goes round again."""
        self._stale |= afresh
        self._unsettled = True
        while self._unsettled and self._busy.acquire(blocking=False):
            try:
                self._unsettled = False
                self._settle(late)
            finally:
                self._busy.release()

    def _settle(self, late: bool) -> None:
        patch = self.patch
        stale, self._stale = self._stale, False
        objection = selection.objection(patch)
        if objection or stale:
            self._undo()
        if objection:
            self._become("disabled", objection)
        elif patch.target not in (_started if patch.early else _imported):
            self._become("waiting", f"{patch.target} is not imported yet")
        elif stale or self.status.state in ("waiting", "disabled"):
            self._apply(late)

    def _apply(self, late: bool) -> None:
        patch = self.patch
        module = None if patch.early else sys.modules.get("sys" if patch.target == INTERPRETER else patch.target)
        changes = self._changes = Changes(patch.id, self._fail)
        try:
            needed, reason = versions.gate(patch, module)
            if needed:
                patch.apply(changes, module)
        except Exception as error:
            self._fail(error)
            return
        except BaseException:
            self._undo()
            raise
        if self._changes is changes:  # A step that ran meanwhile may have failed.
            self._become("applied" if needed else "skipped", reason)
            if late:
                too_late.warn_of_holders(patch.id, changes._displaced)

    def _fail(self, error: Exception) -> None:
        self._undo()
        self._become("failed", reporting.describe(error))
        reporting.failure(f"{self.patch.id} could not be applied and was rolled back", error)

    def _undo(self) -> None:
        changes, self._changes = self._changes, None
        if changes is not None:
            changes._undo()

    def _become(self, state: str, reason: str) -> None:
        if (state, reason) != self.status[1:]:
            self.status = PatchStatus(self.patch.id, state, reason)
            reporting.info(f"{self.patch.id} {state}: {reason}")


_records: dict[str, Record] = {}
_started: set[str] = set()
_imported: set[str] = set()
_plugins_wanted = allocate_lock()
_plugins_read = False
_turn = RLock()


def target_starting(target: str) -> None:
    reporting.debug(f"{target} is being imported")
    _started.add(target)
    _register(catalogue.own_patches(target))
    for record in _records_for(target):
        if record.patch.early:
            record.settle(afresh=True)


def target_imported(target: str, late: bool) -> None:
    """Also called after a reload, which makes new objects that need patching."""
    reporting.debug(f"{target} {versions.detect(target)} is imported")
    if target not in _started:
        target_starting(target)
    _imported.add(target)
    for record in _records_for(target):
        record.settle(late, afresh=not record.patch.early)
    if target in PLUGIN_TRIGGERS:
        read_plugins(late)


def open_interpreter() -> None:
    if INTERPRETER not in _imported and selection.enables_any(catalogue.own_ids(INTERPRETER)):
        target_imported(INTERPRETER, late=False)


def read_plugins(late: bool = True) -> None:
    global _plugins_read
    if not _plugins_wanted.acquire(blocking=False):
        return
    taken = set(catalogue.own_ids())
    for patch in catalogue.plugin_patches():
        if patch.id in taken:
            reporting.warn(f"a plugin declares {patch.id}, which exists already; the plugin's is ignored")
            continue
        taken.add(patch.id)
        _register([patch])
        if not settings.SWITCHED_OFF:
            activation.watch_target(patch.target)
            if patch.target == INTERPRETER and INTERPRETER not in _imported:
                target_imported(INTERPRETER, late)
        _records[patch.id].settle(late)
    _plugins_read = True
    _check_globs()


def patches() -> list[Patch]:
    """Every declaration known so far, by id; `read_plugins` adds the plugins'."""
    _register(catalogue.own_patches())
    return [record.patch for _, record in sorted(_records.copy().items())]


def status() -> list[PatchStatus]:
    records = [_records[patch.id] for patch in patches()]
    for record in records:
        record.settle()
    return [record.status for record in records]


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
            open_interpreter()
            for record in list(_records.values()):
                record.settle(late=True)
            _check_globs()
    finally:
        if has_turn:
            _turn.release()


def _register(declared: Iterable[Patch]) -> None:
    for patch in declared:
        _records.setdefault(patch.id, Record(patch))


def _records_for(target: str) -> list[Record]:
    return [record for record in list(_records.values()) if record.patch.target == target]


def _check_globs() -> None:
    if _plugins_read and selection.has_rules():
        selection.warn_of_unmatched(sorted({*catalogue.own_ids(), *_records.copy()}))
