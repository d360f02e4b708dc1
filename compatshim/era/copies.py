"""Finds the old code in a file or a notebook's cell that differs from everything in the record.

A statement is old if it is left over from the old file that this one descends from, or lies in a function, a class,
a cell or a run of statements that was copied whole. One short line proves nothing, since anybody may write it again.
"""

from __future__ import annotations

import ast
from difflib import SequenceMatcher
from typing import Any, Iterable

from .edits import Edits
from .statements import Statement, joined, statements_in

#: So many statements in a row are a copy. Three are not: `zero_grad`, `backward` and `step` are in every program.
_SHORTEST_RUN = 4
#: A file descends from an old one if they share most of the shorter one's statements, and at least so many.
_FEWEST_SHARED = 3


class OldStatements:
    """The statements in an environment's record."""

    def __init__(self, recorded: dict[str, Any]) -> None:
        files = recorded["files"].items()
        self._files: dict[str, list[str]] = {name: text.split() for name, text in files if text is not None}
        self._units = set(recorded["units"])
        self._known = {fingerprint for file in self._files.values() for fingerprint in file}
        self._text = "|".join(text for _, text in files if text)

    def edits_in_file(self, tree: ast.Module, name: str | None) -> Edits | None:
        """Give None for a wholly new file. `name` is the recorded file whose place it has, if any."""
        if name is not None and name not in self._files:
            return Edits()  # It could not be parsed then, and may have been converted from Python 2 since.
        statements = statements_in(tree)
        fingerprints = [statement.fingerprint for statement in statements]
        ancestor = self._ancestor(fingerprints) if name is None else self._files[name]
        if ancestor is not None:
            return self._edits_since(ancestor, statements)
        copied = self._copied(statements)
        alike = {i for i, fingerprint in enumerate(fingerprints) if fingerprint in self._known} - copied
        if not copied and not alike:
            return None
        last_line = max(getattr(node, "end_lineno", 0) for node in tree.body)
        new = set(range(1, last_line + 1)) - _lines(statements, copied)
        return Edits(new | _lines(statements, set(range(len(statements))) - copied), _lines(statements, alike))

    def edits_in_cell(self, tree: ast.Module, follows_old_cells: bool) -> Edits | None:
        """Like `edits_in_file`. Once old cells have run, any other cell is an edit of the old notebook."""
        statements = statements_in(tree)
        if not statements:
            return Edits() if follows_old_cells else None
        if joined([statement.fingerprint for statement in statements]) in self._units:
            return Edits()
        edits = self.edits_in_file(tree, None)
        if not follows_old_cells:
            return edits
        new = _lines(statements, range(len(statements))) if edits is None else edits.new
        return Edits(new, new, () if edits is None else edits.replaced)

    def _ancestor(self, fingerprints: list[str]) -> list[str] | None:
        ours, best, most_shared = set(fingerprints), None, 0
        for file in self._files.values():
            shared, size = len(ours.intersection(file)), len(set(file))
            is_enough = shared >= min(_FEWEST_SHARED, size) and 2 * shared > min(len(ours), size)
            if file == fingerprints:
                return file
            if is_enough and shared > most_shared:
                best, most_shared = file, shared
        return best

    def _edits_since(self, ancestor: list[str], statements: list[Statement]) -> Edits:
        matcher = SequenceMatcher(None, ancestor, [statement.fingerprint for statement in statements], autojunk=False)
        new: set[int] = set()
        replaced: set[int] = set()
        for kind, _, _, start, end in matcher.get_opcodes():
            if kind != "equal":
                new.update(range(start, end))
            if kind == "replace":
                replaced.update(range(start, end))
        lines = _lines(statements, new - self._copied(statements))
        return Edits(lines, lines, lines & _lines(statements, replaced))

    def _copied(self, statements: list[Statement]) -> set[int]:
        """Give the positions of the statements that lie in a copied function, class or run."""
        fingerprints = [statement.fingerprint for statement in statements]
        copied: set[int] = set()
        for start, statement in enumerate(statements):
            if statement.length and joined(fingerprints[start : start + statement.length]) in self._units:
                copied.update(range(start, start + statement.length))
            run = fingerprints[start : start + _SHORTEST_RUN]
            if len(run) == _SHORTEST_RUN and self._known.issuperset(run) and " ".join(run) in self._text:
                copied.update(range(start, start + _SHORTEST_RUN))
        return copied


def _lines(statements: list[Statement], positions: Iterable[int]) -> set[int]:
    return {line for position in positions for line in statements[position].lines}
