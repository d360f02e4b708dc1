"""Reads a project: what it uses, which versions it checks, and its other hazards."""

from __future__ import annotations

import gc
import os
from typing import NamedTuple, Sequence

from ..source import hazards, notebook, sources, syntax
from ..source.model import Check, Gate, Guard, Question, Use
from ..source.uses import UseFinder
from .own_modules import OwnModules


class Place(NamedTuple):
    file: str
    cell: int | None
    line: int


class Codebase:
    """Besides the paths that are named, it reads the project's own modules that they import."""

    def __init__(self, paths: Sequence[str], era: str = "") -> None:
        self.era = era
        self.skipped: list[sources.Skipped] = []
        self.files = sources.files_in(paths, self.skipped)
        self.own = OwnModules(self.files, paths)
        self.uses: list[tuple[Place, Use]] = []
        self.gates: list[tuple[Place, Gate]] = []
        self.hazards: list[tuple[Place, hazards.Hazard]] = []
        #: Imports of the project's own modules that it does not have.
        self.dangling: list[tuple[Place, str, tuple[Guard, ...]]] = []
        self.async_names: list[Place] = []
        #: The places with syntax that came with each release of Python.
        self.new_syntax: dict[str, list[Place]] = {}
        #: The content of each script.
        self.texts: dict[str, bytes] = {}
        #: The id of the era's behaviour that each of these lines needs.
        self.changed: dict[Place, str] = {}
        self.assigned: set[str] = set()
        #: For each file, those of the project's that it imports; all as real paths.
        self._imported: dict[str, set[str]] = {}
        self._imported_at_once: dict[str, set[str]] = {}
        self._seen = set(map(os.path.realpath, self.files))
        self._looks_for_a_gpu = False
        gc.disable()  # Trees hold no cycles, and searching them for some would take longer than the walk.
        try:
            for file in self.files:  # The list grows.
                try:
                    self._read(file)
                except RecursionError as error:
                    self.skipped.append(sources.Skipped(file, sources.explain(error)))
        finally:
            gc.enable()
        if self._looks_for_a_gpu:
            self.hazards = [(place, it) for place, it in self.hazards if not it.is_a_switch]

    def _read(self, file: str) -> None:
        source = sources.read(file, self.skipped)
        if file.lower().endswith(".ipynb"):
            self.own.written.update(notebook.written_modules(source.data))
        finder = UseFinder(lambda module: not self.own.provides(module, file))
        cells = [(cell, finder.read(tree)) for cell, tree in source.trees]
        finder.finish()
        self.assigned |= finder.assigned
        for cell, found in cells:
            for it in sorted(found, key=lambda it: it.line):
                if isinstance(it, Use):
                    self.uses.append((Place(file, cell, it.line), it))
                else:
                    self.gates.append((Place(file, cell, it.line), it))
        for line, imported, around in finder.own_imports:
            self._follow(Place(file, None, line), imported, around, is_late=line in finder.late_imports or bool(around))
        if file.endswith(".py"):
            self.texts[file] = source.data
            for _, tree in source.trees:
                for python, line in syntax.newer_syntax(source.data, tree):
                    self.new_syntax.setdefault(python, []).append(Place(file, None, line))
        self.async_names += [Place(file, None, line) for line in source.async_lines]
        if hazards.SIGNS.search(source.data):
            self._looks_for_a_gpu |= bool(hazards.LOOKS_FOR_A_GPU.search(source.data))
            for cell, tree in source.trees:
                self.hazards += [(Place(file, cell, it.line), it) for it in hazards.hazards_in(tree, finder)]
        if self.era:
            self.changed.update(changed_since(self.era, file, source))

    def _follow(self, place: Place, imported: str, around: tuple[Guard, ...], is_late: bool) -> None:
        module, _, name = imported.partition(":")
        files = self.own.files_of(module, place.file)
        if files is None:
            self.dangling.append((place, module, around))
            return
        submodule = module + name if module.endswith(".") else f"{module}.{name}"
        for file in files + ((name and self.own.files_of(submodule, place.file)) or []):
            real = os.path.realpath(file)
            self._imported.setdefault(os.path.realpath(place.file), set()).add(real)
            if not is_late:
                self._imported_at_once.setdefault(os.path.realpath(place.file), set()).add(real)
            if real not in self._seen:
                self._seen.add(real)
                self.files.append(file if os.path.isabs(place.file) else os.path.relpath(file))

    def reached_from(self, script: str, at_once: bool = False) -> set[str]:
        """Returns the real paths of the script and of the project's files that it imports by any route.

        With `at_once`, imports in a function or under a guard do not count.
        """
        imported = self._imported_at_once if at_once else self._imported
        reached: set[str] = set()
        pending = {os.path.realpath(script)}
        while pending:
            reached |= pending
            pending = {it for file in pending for it in imported.get(file, ())} - reached
        return reached

    def questions(self) -> list[Question]:
        asked = dict.fromkeys(use.question for _, use in self.uses)
        asked.update(dict.fromkeys(Question(alias) for alias in {use.alias for _, use in self.uses} if alias))
        return list(asked)

    def checks(self) -> list[Check]:
        guards = {guard for _, use in self.uses for guard in use.guards}
        return list({*(gate.check for _, gate in self.gates), *(guard.check for guard in guards if guard.check)})


def changed_since(era: str, file: str, source: sources.ParsedFile) -> dict[Place, str]:
    from ..era import parse_era
    from ..source.changed import changed_lines

    return {
        Place(file, cell, line): id for cell, tree in source.trees for line, id in changed_lines(tree, parse_era(era))
    }
