"""Fingerprints of statements, which stay the same when code is reformatted or read by another Python."""

from __future__ import annotations

import ast
from typing import Any, Iterator, NamedTuple
from zlib import crc32

#: The fields of a compound statement that hold further statements.
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_IGNORED_FIELDS = ("ctx", "kind", "type_comment", "str")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Statement(NamedTuple):
    """A simple statement, or the head of a compound one.

    length  for a function or class, the number of its statements, this one included; else 0
    """

    fingerprint: str
    lines: range
    length: int


def statements_in(tree: ast.AST) -> list[Statement]:
    """List the statements in order, without those that tools add, drop or sort: imports, docstrings and magics."""
    found: list[Statement] = []
    for node in _inner_statements(tree):
        inner = statements_in(node)
        head = [(name, value) for name, value in ast.iter_fields(node) if name not in _BLOCKS]
        words = [type(node).__name__, *_words_of_fields(head)]
        if not _is_ignored(node) and "'get_ipython'" not in words:
            length = 1 + len(inner) if isinstance(node, _DEFINITIONS) else 0
            found.append(Statement(joined(words), _lines_of_head(node, head), length))
        found += inner
    return found


def joined(words: list[str]) -> str:
    """Give one fingerprint for a sequence of words or of fingerprints."""
    return f"{crc32(' '.join(words).encode()):08x}"


def _inner_statements(node: ast.AST) -> list[Any]:
    return [inner for block in _BLOCKS for inner in getattr(node, block, ())]


def _is_ignored(node: ast.AST) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or isinstance(node, (ast.Import, ast.ImportFrom, ast.Pass))


def _lines_of_head(node: Any, head: list[tuple[str, Any]]) -> range:
    if not _inner_statements(node):
        return range(node.lineno, node.end_lineno + 1)
    values = [item for _, value in head for item in (value if isinstance(value, list) else [value])]
    parts: list[Any] = [part for value in values if isinstance(value, ast.AST) for part in ast.walk(value)]
    lines = [line for part in parts if hasattr(part, "lineno") for line in (part.lineno, part.end_lineno)]
    if hasattr(node, "lineno"):  # A `case` has none.
        lines.append(node.lineno)
    return range(min(lines), max(lines) + 1)


def _words_of_fields(fields: list[tuple[str, Any]]) -> Iterator[str]:
    """Spell out the fields, without recursion, since generated code can nest very deeply."""
    waiting: list[Any] = [fields]
    while waiting:
        item = waiting.pop()
        if isinstance(item, list):
            yield "["
            waiting += [("]", ()), *reversed(item)]
        elif isinstance(item, tuple):
            name, value = item
            if name not in _IGNORED_FIELDS and value is not None and value != []:  # Newer Pythons add empty fields.
                yield name
                waiting += [] if value == () else [value]
        elif isinstance(item, ast.AST):
            kind, parts = _as_in_every_python(item)
            yield kind
            waiting.append(parts)
        else:
            yield hex(item) if type(item) is int else ascii(item)


def _as_in_every_python(node: Any) -> tuple[str, list[tuple[str, Any]]]:
    """Give the node's kind and fields. Python 3.8 wraps indices, and some releases leave empty text in f-strings."""
    kind = type(node).__name__
    if kind == "Index":
        return _as_in_every_python(node.value)
    if kind == "ExtSlice":
        return "Tuple", [("elts", node.dims)]
    if kind == "JoinedStr":
        return kind, [("values", [part for part in node.values if getattr(part, "value", None) != ""])]
    return kind, list(ast.iter_fields(node))
