"""Recognises code that already allows for another release."""

from __future__ import annotations

import ast
import re
from typing import Callable

from . import syntax
from .model import Guard

VERSION_CHECK = Guard("a version check")
FEATURE_CHECK = Guard("a feature check")
PLATFORM_CHECK = Guard("a platform check")
FALLBACK = Guard("try/except")
TYPE_CHECKING = Guard("TYPE_CHECKING")

#: The errors by which code finds out that it is on another release.
_PROBING_ERRORS = {"ImportError", "ModuleNotFoundError", "AttributeError", "TypeError", "RuntimeError"}
_EVERYTHING = frozenset({"Exception", "BaseException"})
_PACKAGE = r"(?:torch|pytorch|torchvision|tv|pt|pyg|np|numpy|pil|pillow|py|python)"
_ABOUT_A_RELEASE = re.compile(
    rf"(?:^|_){_PACKAGE}_?(?:\d|(?:ver|version|major|minor|gte?|ge|lte?|le|greater|less|lesser|lower|above|below)(?:_|$))"
    r"|^__version__$|^version_info$|^(?:Loose|Strict|Numpy|Torch)?Version$|^(?:parse|digit|compare|check)_versions?$",
    re.IGNORECASE,
)
_ABOUT_A_FEATURE = re.compile(r"^_*(?:has|have|with)_\w+|\w_(?:available|supported)$|^find_spec$", re.IGNORECASE)
_ABOUT_THE_PLATFORM = re.compile(r"platform|_*(?:is_|on_)?(?:windows|win32|macos|darwin)", re.IGNORECASE)
#: These ask whether a whole package or a device is there, which says nothing about its release.
_BLANKET = re.compile(
    r"_*(?:is_|has_|have_|with_)?(?:torch|vision|torchvision|numpy|cuda|gpu|is)(?:_available)?$", re.I
)


def condition(
    test: ast.AST, is_watched: Callable[[ast.AST], bool], flag: Callable[[str], Guard | None]
) -> Guard | None:
    """`is_watched` tells an expression that is a dependency's; `flag` knows earlier checks' variables."""
    for node in ast.walk(test):
        guard = None
        if isinstance(node, ast.Name):
            guard = flag(node.id) or _suggested_by(node.id, is_constant=node.id.isupper())
        elif isinstance(node, ast.Attribute):
            is_os_name = (getattr(node.value, "id", ""), node.attr) in (("os", "name"), ("platform", "system"))
            guard = PLATFORM_CHECK if is_os_name else _suggested_by(node.attr, is_constant=node.attr.isupper())
        elif isinstance(node, ast.Call):
            called = _last_name(node.func)
            looks_inside = called in ("hasattr", "dir", "vars", "signature", "getfullargspec")
            if node.args and (looks_inside or (called == "getattr" and len(node.args) == 3)):
                guard = FEATURE_CHECK if is_watched(node.args[0]) else None
            else:
                guard = _suggested_by(called, is_constant=True)
        if guard:
            return guard
    return None


def _suggested_by(name: str, is_constant: bool) -> Guard | None:
    if name == "TYPE_CHECKING":
        return TYPE_CHECKING
    if _ABOUT_THE_PLATFORM.fullmatch(name):
        return PLATFORM_CHECK
    if _ABOUT_A_RELEASE.search(name) and name != "version":  # Alone, it is as likely a model's or a data set's.
        return VERSION_CHECK
    if is_constant and _ABOUT_A_FEATURE.search(name) and not _BLANKET.match(name):
        return FEATURE_CHECK
    return None


def around_try(handlers: list[ast.ExceptHandler]) -> Guard | None:
    """A handler that ends by raising lets the program crash all the same."""
    caught = [_caught_by(handler) for handler in handlers if not syntax.ends_the_program(handler.body)]
    return Guard(FALLBACK.kind, frozenset().union(*caught)) if caught else None


def in_handler(handler: ast.ExceptHandler) -> Guard | None:
    return None if _caught_by(handler).isdisjoint(_PROBING_ERRORS | _EVERYTHING) else FALLBACK


def around_with(manager: ast.expr) -> Guard | None:
    if isinstance(manager, ast.Call) and _last_name(manager.func) in ("suppress", "raises", "assertRaises"):
        return Guard(FALLBACK.kind, frozenset(map(_last_name, manager.args)))
    return None


def is_skip_if(decorator: ast.expr) -> bool:
    return isinstance(decorator, ast.Call) and _last_name(decorator.func) in ("skipif", "skipIf", "skipUnless")


def _caught_by(handler: ast.ExceptHandler) -> frozenset[str]:
    if handler.type is None:
        return _EVERYTHING
    return frozenset(map(_last_name, handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]))


def _last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
