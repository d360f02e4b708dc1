"""Reads single nodes of a syntax tree."""

from __future__ import annotations

import ast
import re
from typing import Any, Iterator

from .model import Arguments

_LITERALS = (True, False, None)
#: Values that may be the result of a check, or a version to be compared later.
_CHECKS = (ast.Compare, ast.BoolOp, ast.UnaryOp, ast.Call, ast.Attribute, ast.Subscript)
_CHECKING_CALLS = {"hasattr", "getattr", "parse", "split", "startswith", "tuple", "list", "int", "float", "map", "bool"}
_GENERIC = ("dict", "list", "set", "tuple")
_MAY_BE_NEWER = re.compile(rb":=|  case |: (?:dict|list|set|tuple)\[| \| None")


def arguments(call: ast.Call) -> Arguments:
    plain = [argument for argument in call.args if type(argument) is not ast.Starred]
    keywords = tuple((it.arg, _literal(it.value)) for it in call.keywords if it.arg)
    return Arguments(len(plain), keywords, len(plain) + len(keywords) < len(call.args) + len(call.keywords))


def _literal(node: ast.expr) -> Any:
    return node.value if isinstance(node, ast.Constant) and any(node.value is it for it in _LITERALS) else ...


def string(node: ast.AST | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def item_of(value: ast.expr, index: int) -> ast.expr:
    """`tuple(value)[index]`, which unpacking gives a variable."""
    item: Any = ast.parse(f"tuple(value)[{index}]", mode="eval").body
    item.value.args = [value]
    return ast.copy_location(item, value)


def ends_the_program(block: list[ast.stmt]) -> bool:
    last = block[-1]
    called = getattr(getattr(last, "value", None), "func", None) if isinstance(last, ast.Expr) else None
    return isinstance(last, ast.Raise) or (getattr(called, "attr", None) or getattr(called, "id", "")) in (
        "exit",
        "quit",
    )


def is_super_init(function: Any, class_name: str) -> bool:
    if getattr(function, "attr", "") != "__init__" or not isinstance(function.value, ast.Call):
        return False
    inner = function.value
    return getattr(inner.func, "id", "") == "super" and all(
        getattr(it, "id", "") == class_name for it in inner.args[:1]
    )


def may_be_a_check(value: ast.expr) -> bool:
    """Most values are calls that compute something else, and need no closer look."""
    if isinstance(value, ast.Call):
        called = getattr(value.func, "attr", None) or getattr(value.func, "id", "")
        return called in _CHECKING_CALLS or "version" in called.lower() or called.endswith("available")
    return isinstance(value, _CHECKS)


def newer_syntax(source: bytes, tree: ast.Module) -> Iterator[tuple[str, int]]:
    """Yields the release of Python and the line for each use of syntax that Python 3.7 lacked."""
    if not _MAY_BE_NEWER.search(source):
        return
    evaluates_annotations = b"import annotations" not in source
    for node in ast.walk(tree):
        if isinstance(node, ast.NamedExpr):
            yield "3.8", node.lineno
        elif type(node).__name__ == "Match":
            yield "3.10", node.lineno  # type: ignore[attr-defined]
        elif isinstance(node, ast.arg) and evaluates_annotations:
            if isinstance(node.annotation, ast.BinOp):
                yield "3.10", node.lineno
            elif isinstance(node.annotation, ast.Subscript) and getattr(node.annotation.value, "id", "") in _GENERIC:
                yield "3.9", node.lineno
