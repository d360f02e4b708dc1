"""Parses old code, which today's Python may refuse."""

from __future__ import annotations

import ast
import io
import re
import tokenize
import warnings
from importlib.util import decode_source
from typing import Any

from . import runtime

#: As long as the word that it stands in for, so that every column stays where it was.
_STAND_IN = "aSyNc"
_TOOK_ASYNC = ("cuda", "to", "copy_", "type")
_PYTHON_2 = re.compile(
    r"""^\s*(print|exec)\s+[\w"'>]|:\s*print\s+[\w"']|^\s*except\s+[\w.()\s,]+,\s*\w+\s*:|^\s*raise\s+[\w.]+\s*,"""
    r"""|\bur["']|\b\d+L\b|<>|`.+`|[=(,\s]0[0-7]*[1-7][0-7]*\b|\blambda\s*\("""
)


def parse(source: str | bytes, filename: str, mode: str = "exec", *, allow_async: bool = False) -> Any:
    """`allow_async` allows `async` as a name even where that behaviour is not in force."""
    try:
        return compile(source, filename, mode, ast.PyCF_ONLY_AST, dont_inherit=True)
    except SyntaxError as error:
        refusal = error
    text = source if isinstance(source, str) else decode_source(source) if b"async" in source else ""
    renamed = without_async_names(text, allow_async)
    try:
        if renamed != text:
            return restore_async_names(compile(renamed, filename, mode, ast.PyCF_ONLY_AST, dont_inherit=True))
    except SyntaxError as error:
        refusal = error
    if _PYTHON_2.search(refusal.text or ""):
        refusal.msg += " (compatshim: this looks like Python 2, which no era covers; convert the file with 2to3)"
    raise refusal


def parse_quietly(source: str | bytes) -> Any:
    """Give the tree of what may be old code, or None if it cannot be parsed. Nothing is reported."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return parse(source, "<old code>", allow_async=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def without_async_names(text: str, always: bool = False) -> str:
    """The text with a stand-in wherever `async` is a name, if that behaviour is on."""
    if "async" not in text or not (always or runtime.value("async_name", None)):
        return text
    lines = io.StringIO(text).readlines()
    try:
        tokens = list(tokenize.generate_tokens(iter(lines).__next__))
    except (SyntaxError, tokenize.TokenError):
        return text
    for token, following in zip(tokens, tokens[1:]):
        if token.string == "async" and following.string not in ("def", "for", "with"):
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column] + _STAND_IN + lines[row - 1][column + len(_STAND_IN) :]
    return "".join(lines)


def restore_async_names(tree: Any) -> Any:
    """A syntax tree may hold any name. For torch's methods, the keyword has become `non_blocking`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _TOOK_ASYNC:
            for keyword in node.keywords:
                if keyword.arg == _STAND_IN:
                    keyword.arg = "non_blocking"
        for field, value in ast.iter_fields(node):
            if isinstance(value, str) and value == _STAND_IN and not isinstance(node, ast.Constant):
                setattr(node, field, "async")
    return tree
