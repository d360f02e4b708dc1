"""Keeps every patch in the state that the selection and the imported releases call for."""

from __future__ import annotations

import sys
from _thread import allocate_lock

from . import catalogue, hook, reporting, selection, settings, state, versions
from .changes import Changes
from .declaration import Patch
from .state import INTERPRETER
from .supplies import SuppliedLoader, is_supplied

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Iterable


class Record:
    """One patch in this process."""

    def __init__(self, patch: Patch) -> None:
        self.patch = patch
        self.state, self.reason = "waiting", f"{patch.target} is not imported yet"
        self._changes: Changes | None = None
        self._busy = allocate_lock()
        self._needs_update = self._has_new_target = False

    def update(self, late: bool = False, new_target: bool = False) -> None:
        """Applies or undoes the patch, as the selection and its target now call for.

        late        the target was imported before, so other modules may hold its unpatched functions
        new_target  the target has just run, perhaps once more, and has made new objects

        It never waits, as an import may be waiting for us: a thread that is at work here goes round again.
        """
        self._has_new_target |= new_target
        self._needs_update = True
        while self._needs_update and self._busy.acquire(blocking=False):
            try:
                self._needs_update = False
                self._update(late)
            finally:
                self._busy.release()

    def _update(self, late: bool) -> None:
        patch = self.patch
        new_target, self._has_new_target = self._has_new_target, False
        why_off = selection.why_off(patch)
        if why_off or new_target:
            self._undo()
        progress = state.targets.get(patch.target)
        ready = ("missing",) if patch.if_missing else ("started", "imported") if patch.early else ("imported",)
        if why_off:
            self._become("disabled", why_off)
        elif patch.if_missing and progress in ("started", "imported"):
            self._become("skipped", f"{patch.target} is installed")
        elif progress not in ready:
            self._become("waiting", f"{patch.target} is not imported yet")
        elif new_target or self.state in ("waiting", "disabled"):
            self._apply(late)

    def _apply(self, late: bool) -> None:
        patch = self.patch
        name = "sys" if patch.target == INTERPRETER else patch.target
        module = None if patch.early or patch.if_missing else sys.modules.get(name)
        changes = self._changes = Changes(patch.id, self._fail)
        try:
            needed, reason = versions.gate(patch, module)
            if needed:
                patch.apply(changes, module)
                for path in patch.rows:
                    from .served_rows import ServedTable

                    ServedTable(changes, patch.target, path).start()
        except Exception as error:
            self._fail(error)
            return
        except BaseException:
            self._undo()
            raise
        if self._changes is changes:  # A step that ran meanwhile may have failed.
            self._become("applied" if needed else "skipped", reason)
            if late and changes._displaced:
                from .too_late import warn_of_holders

                warn_of_holders(patch.id, changes._displaced)

    def _fail(self, error: Exception) -> None:
        self._undo()
        self._become("failed", reporting.describe(error))
        reporting.failure(f"{self.patch.id} could not be applied and was rolled back", error)

    def _undo(self) -> None:
        changes, self._changes = self._changes, None
        if changes is not None:
            changes._undo()

    def _become(self, new_state: str, reason: str) -> None:
        if (new_state, reason) != (self.state, self.reason):
            self.state, self.reason = new_state, reason
            reporting.info(f"{self.patch.id} {new_state}: {reason}")


class TargetWatcher(hook.Watcher):
    """Updates the patches of one target as its import proceeds."""

    def before(self, spec: ModuleSpec) -> None:
        if isinstance(spec.loader, SuppliedLoader):
            return
        reporting.debug(f"{self.name} is being imported")
        if state.targets[self.name] != "imported":
            state.targets[self.name] = "started"
        for record in self._records():
            if record.patch.early:
                record.update(new_target=True)

    def after(self, module: object, late: bool) -> None:
        if is_supplied(module):
            return
        reporting.debug(f"{self.name} {versions.detect(self.name)} is imported")
        state.targets[self.name] = "imported"
        for record in self._records():
            record.update(late, new_target=not record.patch.early)

    def missing(self) -> None:
        state.targets[self.name] = "missing"
        for record in self._records():
            record.update()

    def submodule_reloaded(self) -> None:
        self.after(None, late=False)

    def _records(self) -> list[Record]:
        return [record for record in list(state.records.values()) if record.patch.target == self.name]


def load_package(name: str) -> None:
    """Reads the package's declarations, and from then on keeps its patches up to date."""
    if name not in state.loaded_packages:
        state.loaded_packages.add(name)
        for module, ours in state.waiting_for_a_miss.pop(name, ()):
            if module.__getattr__ is ours["__getattr__"]:  # Else a plugin's stands on top of it.
                del module.__getattr__, module.__dir__
        register(catalogue.own_patches(name, eras=bool(settings.ERA)))


def load_plugin(metadata_folder: str, group: str) -> None:
    taken = {*catalogue.own_ids(), *state.records}
    for patch in catalogue.plugin_patches(metadata_folder, group):
        if patch.id in taken:
            reporting.warn(f"a plugin declares {patch.id}, which exists already; the plugin's is ignored")
        else:
            taken.add(patch.id)
            register([patch])


def register(patches: Iterable[Patch]) -> None:
    """Starts to keep these patches up to date. One that is known already is left as it is."""
    added = []
    for patch in patches:
        record = Record(patch)
        if state.records.setdefault(patch.id, record) is record:
            added.append(record)
    for record in added:
        target = record.patch.target
        if target == INTERPRETER:
            state.targets[target] = "imported"
        elif target not in state.targets and not settings.SWITCHED_OFF:
            state.targets[target] = "waiting"
            hook.watch(TargetWatcher(target))
        record.update(late=target not in state.finishing_imports)


def patches() -> list[Patch]:
    """Every declaration, by id: our own, eras' behaviours, and those of the plugins that have been read."""
    known = {patch.id: patch for patch in catalogue.own_patches()}
    known.update((id, record.patch) for id, record in state.records.copy().items())
    return [known[id] for id in sorted(known)]


def update_all() -> None:
    """After a change of the selection."""
    if settings.SWITCHED_OFF:
        return
    if any(rule.on for rule in selection.rules()):  # It may name an opt-in patch for Python itself.
        load_package(INTERPRETER)
    for record in list(state.records.values()):
        record.update(late=True)


def check_globs() -> None:
    """Only a glob that matches no file name is worth loading the whole catalogue for."""
    if selection.rules() and selection.unmatched([*catalogue.own_ids(), *state.records.copy()]):
        selection.warn_of_unmatched([patch.id for patch in patches()])
