"""Maps the lines of a file to statements, since Pythons differ in the lines that they report within one."""

import ast
import bisect
import functools
from typing import Any, List, NamedTuple, Optional, Tuple

Chain = Tuple[str, ...]


class Statement(NamedTuple):
    line: int
    #: The variables and attributes that it names, such as ("self", "weight"). Those that it assigns come first.
    chains: List[Chain]
    assigned: int
    read: List[Chain]
    is_compared: bool
    is_a_loop: bool


_NOT_COMPARED = (ast.With, ast.Try, ast.While, ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_BODIES = ("body", "orelse", "finalbody", "handlers")


def statement_at(file: str, line: int) -> Optional[Statement]:
    starts, statements = _read(file)
    at = bisect.bisect_right(starts, line)
    return statements[at - 1] if at else None


@functools.lru_cache(maxsize=None)
def _read(file: str) -> Tuple[List[int], List[Statement]]:
    try:
        with open(file, "rb") as source:
            tree = ast.parse(source.read())
    except (OSError, SyntaxError, ValueError):
        return [], []
    by_line = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt) and node.lineno not in by_line:
            found: List[Tuple[bool, Chain]] = []
            for name, field in ast.iter_fields(node):
                if name not in _BODIES:
                    _find_chains(field, found)
            assigned = list(dict.fromkeys(chain for is_assigned, chain in found if is_assigned))
            chains = list(dict.fromkeys(assigned + [chain for _, chain in found]))
            read = list(dict.fromkeys(chain for is_assigned, chain in found if not is_assigned))
            kinds = not isinstance(node, _NOT_COMPARED), isinstance(node, ast.For)
            by_line[node.lineno] = Statement(node.lineno, chains, len(assigned), read, *kinds)
    starts = sorted(by_line)
    return starts, [by_line[line] for line in starts]


def _find_chains(node: Any, found: List[Tuple[bool, Chain]]) -> None:
    names, inner = [], node
    while isinstance(inner, ast.Attribute):
        names.append(inner.attr)
        inner = inner.value
    if isinstance(inner, ast.Name):
        found.append((isinstance(node.ctx, ast.Store), (inner.id, *reversed(names))))
    elif isinstance(node, (list, ast.AST)):
        for child in node if isinstance(node, list) else ast.iter_child_nodes(node):
            _find_chains(child, found)
