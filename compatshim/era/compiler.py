"""Turns the source of old code into bytecode for the era of this process."""

from __future__ import annotations

import ast
import contextlib
import functools
from types import CodeType
from typing import Any

from ..engine import catalogue
from . import old_code, session, syntax
from .dates import Era
from .edits import UNEDITED, Edits
from .nodes import in_place_of, last_name
from .rewrite import rewrite
from .rules import Watched

#: Not "<string>", which the text of all other code shares.
_EVALUATED = "<old string>"


def behaviours(era: Era | None = None) -> list[Any]:
    """List the `Behaviour`s of that era, or all of them, whichever packages are installed."""
    return [it for it in _declared() if era is None or it.holds_in(era)]


def compile_text(source: str, filename: str, mode: str = "exec") -> CodeType:
    """Compile source that is in no file: as old code under an era, and else as `compile` does."""
    if session.era is None:
        return compile(source, filename, mode, dont_inherit=True)
    old_code.add_text(filename)
    return compile_old(source, filename, mode)


def compile_evaluated(text: str | bytes, mode: str) -> CodeType:
    """Compile what old code gives to `eval` or `exec`. Plain data, which may be megabytes, is not rewritten."""
    with contextlib.suppress(SyntaxError):
        code = compile(text, _EVALUATED, mode, dont_inherit=True)
        if not code.co_names and CodeType not in map(type, code.co_consts):
            return code
    old_code.add_text(_EVALUATED)
    return _rewritten_text(text, mode, session.days())


def rewritten(tree: Any, edits: Edits = UNEDITED, *, is_whole_module: bool = True) -> Any:
    return rewrite(tree, _watched(session.days()), edits, is_whole_module=is_whole_module)


def keep_asserted_calls_whole(tree: ast.AST) -> None:
    """Keep pytest from splitting `x.name(...)` into a look-up and a call, where the rules need to see both at once."""
    watched = _watched(session.days())
    names = watched.calls | watched.reads

    class Shield(ast.NodeTransformer):
        def visit_Call(self, node: ast.Call) -> ast.AST:
            function = node.func
            if isinstance(function, ast.Attribute) and (function.attr in names or last_name(function.value) == "math"):
                whole = in_place_of(node, ast.IfExp(ast.Constant(True), node, ast.Constant(None)))
                return ast.fix_missing_locations(whole)
            return self.generic_visit(node)

    for node in ast.walk(tree):
        if isinstance(node, ast.Assert):
            node.test = Shield().visit(node.test)


def compile_old(source: str | bytes, filename: str, mode: str = "exec", edits: Edits = UNEDITED) -> CodeType:
    tree = syntax.parse(source, filename, mode)
    try:
        return compile(rewritten(tree, edits), filename, mode, dont_inherit=True)
    except RecursionError:
        from ..engine import reporting

        reporting.warn(
            f"{filename} has an expression too deep to rewrite, so its operators and calls mean what they do today"
        )
        return compile(source, filename, mode, dont_inherit=True)


@functools.lru_cache(maxsize=256)
def _rewritten_text(text: str | bytes, mode: str, days: tuple[str, ...]) -> CodeType:
    tree = rewrite(syntax.parse(text, _EVALUATED, mode), _watched(days), is_whole_module=False)
    return compile(tree, _EVALUATED, mode, dont_inherit=True)


@functools.lru_cache(maxsize=None)
def _declared() -> list[Any]:
    return [patch for patch in catalogue.era_patches() if hasattr(patch, "holds_in")]


@functools.lru_cache(maxsize=None)
def _watched(days: tuple[str, ...]) -> Watched:
    """Give what to rewrite. What is installed or switched off plays no part, so cached bytecode outlasts a change."""
    era, *others = (Era(day, day) for day in days)
    limits = (others[0], others[1]) if others else None
    in_doubt = [behaviour for behaviour in _declared() if behaviour.other_side(era, limits)]
    return Watched([*behaviours(era), *in_doubt], in_doubt=bool(in_doubt))
