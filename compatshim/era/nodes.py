"""Builds the syntax that the rewriter puts in. A new node takes the position of the one that it stands for."""

from __future__ import annotations

import ast
from typing import Any, Callable, Sequence, TypeVar

from . import helpers

Node = TypeVar("Node", bound=ast.AST)


def load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def store(name: str) -> ast.Name:
    return ast.Name(name, ast.Store())


def helper_call(helper: Callable[..., Any], *args: ast.expr | str, keywords: Sequence[ast.keyword] = ()) -> ast.Call:
    arguments = [ast.Constant(argument) if isinstance(argument, str) else argument for argument in args]
    return ast.Call(helper_named(helper.__name__), arguments, list(keywords))


def helper_named(name: str) -> ast.Attribute:
    return ast.Attribute(load(helpers.NAME), name, ast.Load())


def chosen_call(helper: Callable[..., Any], *args: ast.expr | str, keywords: Sequence[ast.keyword] = ()) -> ast.Call:
    """`helper(...)()`: the helper chooses the call, and the old code makes it."""
    return ast.Call(helper_call(helper, *args, keywords=keywords), [], [])


def in_place_of(old: ast.AST, new: Node) -> Node:
    """The new node's children get their position at the end, from `fill_positions`."""
    return ast.copy_location(new, old)


def fill_positions(tree: Any, collecting: str = "") -> list[ast.Attribute]:
    """Give each new node the position of its parent, and list the attributes that are read from the name `collecting`.

    `ast.fix_missing_locations` would end a node that has only a start, as pytest makes them, before that start.
    """
    collected = []
    waiting = [(tree, (1, 0, 1, 0))]
    while waiting:
        node, position = waiting.pop()
        if hasattr(node, "lineno"):
            start = node.lineno, node.col_offset
            has_end = getattr(node, "end_lineno", None) is not None
            position = (*start, node.end_lineno, node.end_col_offset) if has_end else (*start, *start)
        elif "lineno" in node._attributes:
            node.lineno, node.col_offset, node.end_lineno, node.end_col_offset = position
        if type(node) is ast.Attribute and getattr(node.value, "id", None) == collecting:
            collected.append(node)
        waiting += [(child, position) for child in ast.iter_child_nodes(node)]
    return collected


def duplicate(node: Any) -> Any:
    """Several times as fast as `copy.deepcopy`."""
    if isinstance(node, list):
        return [duplicate(item) for item in node]
    if not isinstance(node, ast.AST):
        return node
    copy = ast.AST.__new__(type(node))
    vars(copy).update({name: duplicate(value) for name, value in vars(node).items()})
    return copy


def last_name(node: ast.AST) -> str:
    """`jit` for `jit`, `numba.jit` and `numba.jit(...)`."""
    if isinstance(node, ast.Call):
        return last_name(node.func)
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def subscript_index(node: ast.Subscript) -> Any:
    """Python 3.8 wraps a plain index in a node of its own."""
    index: Any = node.slice
    return index.value if type(index).__name__ == "Index" else index
