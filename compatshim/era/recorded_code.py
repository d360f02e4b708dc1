"""Tells old code from new by its content, in an environment that has a record from `setup`."""

from __future__ import annotations

import json
import os
from zlib import crc32

from . import places, record
from .edits import UNEDITED, Edits

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast

    from .copies import OldStatements

#: So many recorded files are looked for, to tell whether a folder is a copy of the project.
_FILES_SAMPLED = 20


class RecordedCode:
    def __init__(self, environment: str) -> None:
        """Raises a ValueError if the record cannot be read."""
        self._environment = os.path.realpath(environment)
        index = record.read(environment, record.INDEX)
        self.id: str = index["id"]
        self.project, self._files, self._distributions = index["project"], index["files"], index["distributions"]
        self._digests = set(self._files.values())
        self._path_ends = {tuple(name.split("/")[-2:]) for name in self._files}
        self._statements: OldStatements | None = None
        self._has_run_old_cells = False

    def has_distribution(self, name: str) -> bool:
        return record.canonical(name) in self._distributions

    def project_files(self) -> list[str]:
        """List the recorded files, at the place where the project was at the last `setup`."""
        return [os.path.join(self.project, name) for name in self._files]

    def paths_of_distributions(self) -> list[str]:
        """List the code of the recorded distributions that still have their version, which their metadata names."""
        return [
            os.path.realpath(os.path.join(self._environment, path))
            for entry in self._distributions.values()
            if os.path.exists(os.path.join(self._environment, entry["metadata"]))
            for path in entry["paths"]
        ]

    def edits_in_file(self, path: str, is_installed: bool) -> Edits | None:
        """Give None for a wholly new file. An installed file is old only as an exact copy from the project."""
        if is_installed and tuple(path.split(os.sep)[-2:]) not in self._path_ends:
            return None
        try:
            with open(path, "rb") as file:
                content = file.read()
        except OSError:
            return None
        digest = record.digest(content)
        if digest in self._digests:
            return UNEDITED
        if is_installed:
            return None
        name = self._recorded_name(path)
        key = f"{digest}-{crc32(ascii([self.id, name]).encode()):08x}"
        cache = os.path.join(self._environment, record.FOLDER, "cache", key)
        try:
            with open(cache, "rb") as file:
                lists = json.load(file)
            return None if lists is None else Edits(*lists)
        except (OSError, ValueError):
            edits = self._find_edits(content, name)
        _store(cache, edits)
        return edits

    def edits_in_cell(self, tree: ast.Module) -> Edits | None:
        edits = self._old_statements().edits_in_cell(tree, self._has_run_old_cells)
        if edits is not None and any(statement.lineno not in edits.new for statement in tree.body):
            self._has_run_old_cells = True
        return edits

    def _find_edits(self, content: bytes, name: str | None) -> Edits | None:
        from .syntax import parse_quietly

        tree = parse_quietly(content)
        if tree is None:  # Its error is Python's to report, or ours in an old file.
            return None if name is None else UNEDITED
        return self._old_statements().edits_in_file(tree, name)

    def _old_statements(self) -> OldStatements:
        if self._statements is None:
            from .copies import OldStatements

            self._statements = OldStatements(record.read(self._environment, record.STATEMENTS))
        return self._statements

    def _recorded_name(self, path: str) -> str | None:
        """Give the name of the recorded file whose place this one has, wherever the project is now."""
        if path.replace(os.sep, "/") in self._files:
            return path.replace(os.sep, "/")
        for folder in places.folders_above(path):
            name = os.path.relpath(path, folder).replace(os.sep, "/")
            if name in self._files and self._is_the_project(folder, name):
                return name
        return None

    def _is_the_project(self, folder: str, but_for: str) -> bool:
        if folder in (self.project, os.path.dirname(self._environment)):
            return True
        others = [name for name in self._files if name != but_for and not os.path.isabs(name)][:_FILES_SAMPLED]
        return 2 * sum(self._is_unchanged(folder, name) for name in others) > len(others)

    def _is_unchanged(self, folder: str, name: str) -> bool:
        try:
            with open(os.path.join(folder, name), "rb") as file:
                return bool(record.digest(file.read()) == self._files[name])
        except OSError:
            return False


def _store(cache: str, edits: Edits | None) -> None:
    """A reader takes a half-written file for a missing one, since that is no JSON."""
    try:
        os.makedirs(os.path.dirname(cache), exist_ok=True)
        with open(cache, "w", encoding="ascii") as file:
            json.dump(None if edits is None else edits.as_lists(), file)
    except OSError:  # The environment is read-only.
        pass
