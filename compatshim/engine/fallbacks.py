"""Judges one line of a program: is it only asking, or does it have a fallback for an error?"""

from __future__ import annotations

import builtins
from types import CodeType
from weakref import WeakKeyDictionary

from .bytecode import Clause, Code, Work

#: Programs catch these around any work that may go wrong, not because they expect another release.
_BROAD = {"BaseException", "Exception", "RuntimeError"}
_REPORTING = {
    "print",
    "print_exc",
    "format_exc",
    "write",
    "log",
    "debug",
    "info",
    "warn",
    "warning",
    "error",
    "exception",
}
#: A handler that calls only these makes a placeholder, and not the result in another way.
_PLACEHOLDERS = {
    *vars(builtins),
    *"array cuda empty full ones tensor to zeros zeros_like FloatTensor Tensor Variable".split(),
}
_LOADING = {"load", "loads", "pickle", "restore", "resume"}
#: A fallback replaces a step or two. More statements than this are the program's real work.
_SHORT = 2
_ASKERS = ("hasattr", "getattr")

_known: WeakKeyDictionary[CodeType, Code] = WeakKeyDictionary()


def _read(code: CodeType) -> Code:
    return _known.get(code) or _known.setdefault(code, Code(code))


def imports(code: CodeType, offset: int) -> bool:
    return _read(code).operation(offset).startswith("IMPORT_")


def looks_up(code: CodeType, offset: int) -> bool:
    return _read(code).operation(offset).startswith(("IMPORT_", "LOAD_")) or called_name(code, offset) in _ASKERS


def may_ask(code: CodeType) -> bool:
    return not {*_ASKERS, "AttributeError", "ImportError", "Exception"}.isdisjoint(code.co_names)


def called_name(code: CodeType, offset: int) -> str:
    return _read(code).call_at(offset)[0]


def use_of_result(code: CodeType, offset: int) -> str:
    return _read(code).use_of_result(offset)


def asks_outright(code: CodeType, offset: int) -> bool:
    """`hasattr(x, name)` or `getattr(x, name, default)`."""
    return _read(code).call_at(offset) in (("hasattr", 2), ("getattr", 3))


def handles(code: CodeType, offset: int, error: type, is_direct: bool) -> bool | None:
    """True if `error` would reach a fallback here, False if a handler would only note it, None if it would go on.

    `is_direct`: the line itself does what would fail, and does not merely call a function that does.
    """
    names = {kind.__name__ for kind in error.__mro__}
    for body, clauses in _read(code).try_blocks(offset):
        clause = next((clause for clause in clauses if not names.isdisjoint(clause.catches)), None)
        if clause is not None and clause.carries_on:
            expects_it = not (names - _BROAD).isdisjoint(clause.catches)
            if expects_it and imports(code, offset):
                return True
            return _is_fallback(body, clause, expects_it, is_direct)
    return None


def _is_fallback(body: Work, clause: Clause, expects_it: bool, is_direct: bool) -> bool:
    if not body.calls:  # Imports and look-ups are there to be tried.
        return True
    is_short = body.statements <= _SHORT
    only_reports = clause.takes_note or not _REPORTING.isdisjoint(clause.work.reads)
    replaces_result = clause.returns_a_value or not body.assigns.isdisjoint(clause.work.assigns)
    if not expects_it and _loads(body) and not _loads(clause.work):  # It would start afresh, and lose what was saved.
        return False
    if not is_direct:
        keeps_the_error = clause.takes_note and _REPORTING.isdisjoint(clause.work.called)
        has_a_result = clause.returns_a_value or not body.assigns.isdisjoint(clause.work.assigns - clause.work.blanks)
        computes_it = has_a_result and not keeps_the_error and bool(clause.work.called - _PLACEHOLDERS - _REPORTING)
        return is_short and (computes_it or (expects_it and (replaces_result or not only_reports)))
    if expects_it:
        return body.statements == 1 or replaces_result or not only_reports
    if replaces_result:
        return is_short or (clause.work.calls > 0 and not only_reports)
    skips_a_round = clause.continues and not clause.work.calls
    return body.statements == 1 and not (only_reports or skips_a_round)


def _loads(work: Work) -> bool:
    return any(not _LOADING.isdisjoint(name.split("_")) for name in work.called)
