"""Idioms of several steps that meant something else, though none of the steps has changed by itself."""

from __future__ import annotations

import ast
from typing import Iterator

from .nodes import last_name, subscript_index


def idioms_in(node: ast.AST, has_pandas: bool) -> Iterator[tuple[ast.AST, str]]:
    """An `x[a]` or `x.a` in the node, with the use that is made of its `x`. `rules.OnValue` lists the uses."""
    if isinstance(node, ast.Subscript):
        if isinstance(node.ctx, ast.Store):
            if has_pandas and _may_be_a_column(node.value):
                yield node.value, "chained_write"
        elif last_name(node.value) in ("data", "numpy") and not isinstance(node.value, ast.Name):
            index = subscript_index(node)
            if isinstance(index, ast.Constant) and index.value == 0:
                yield node, "first_item"
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        holder = node.func.value
        if node.func.attr in ("resize_", "resize_as_") and isinstance(holder, ast.Attribute) and holder.attr == "data":
            yield holder, "resized"
        elif has_pandas and _may_be_a_column(holder) and any(map(_asks_for_in_place, node.keywords)):
            yield holder, "chained_write"


def _may_be_a_column(node: ast.expr) -> bool:
    return isinstance(node, ast.Subscript) or (isinstance(node, ast.Attribute) and last_name(node.value) != "self")


def _asks_for_in_place(keyword: ast.keyword) -> bool:
    return keyword.arg == "inplace" and isinstance(keyword.value, ast.Constant) and keyword.value.value is True
