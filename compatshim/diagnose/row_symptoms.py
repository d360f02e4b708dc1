"""Finds the rows that an error message is about. A row has no pattern of its own: the message names it."""

from __future__ import annotations

import functools
import re
from typing import Iterator, NamedTuple

from ..engine import catalogue, state
from ..engine.declaration import Patch
from ..engine.rows import NOTHING, Row, Table
from . import declared

_MISSING_NAME = re.compile(
    r"[Mm]odule '?(?P<module>[\w.]+)'? has no attribute '?(?P<name>\w+)"
    r"|`(?P<quoted_module>[\w.]+)` has no attribute `(?P<quoted_name>\w+)`"
    r"|Error: (?P<deprecated_module>[\w.]+) is deprecated and has no attribute (?P<deprecated_name>\w+)"
    r"|cannot import name '(?P<imported>\w+)' from '(?P<source>[\w.]+)'"
    r"|No module named '(?P<path>[\w.]+)'"
    r"|No (?P<lazy_module>[\w.]+) attribute (?P<lazy_name>\w+)"
    r"|\b(?P<alias>np|nx)\.(?P<aliased>\w+)`? was removed"
)
_ALIASES = {"np": "numpy", "nx": "networkx"}
_MISSING_METHOD = re.compile(r"'(?:[\w.]+\.)?(\w+)'(?: object)? has no attribute '(\w+)'")
_REFUSED_ARGUMENTS = re.compile(
    r"(?<![\w.])([\w.]+)\(\) (?:got an unexpected keyword argument '(\w+)'|takes [\w ]{1,20} positional argument)"
)
#: From `inspect.Signature.bind`, which the decorators of scikit-learn and scikit-image call. It names no function.
_REFUSED_BY_A_DECORATOR = re.compile(
    r"TypeError: (?:too many positional arguments|got an unexpected keyword argument '(\w+)')"
)
_CALLED = re.compile(r"\b(\w+)\(")


class Match(NamedTuple):
    #: None for a `removed` row, which no patch serves.
    patch: Patch | None
    row: Row


def in_text(text: str) -> list[Match]:
    found: list[Match] = []
    for missing in dict.fromkeys(missing_names(text)):
        found += named(missing)
    for owner, name in set(_MISSING_METHOD.findall(text)):
        methods = [it for it in _mentioning(f".{name} ") if it.row.subject.partition(".")[2] == name]
        # The message names the object's own class, which may be a subclass of the row's.
        exact = [it for it in methods if it.row.subject == f"{owner}.{name}"]
        found += exact or [it for it in methods if _could_be_a_subclass(owner, name, it)]
    for function, keyword in set(_REFUSED_ARGUMENTS.findall(text)):
        found += _about_arguments(function, keyword)
    if refused := _REFUSED_BY_A_DECORATOR.search(text):
        called = set(_CALLED.findall(text))
        rows = _mentioning(f"({refused[1]})" if refused[1] else "positional ")
        found += [it for it in rows if it.row.subject.partition("(")[0] in called]
    return list({match.row.name: match for match in found}.values())


def missing_names(text: str) -> list[str]:
    return list(map(_full_name, _MISSING_NAME.finditer(text)))


def named(name: str) -> list[Match]:
    """The rows for a full name, such as numpy.float or pandas.DataFrame.append."""
    found = []
    for patch, table in _tables(name.partition(".")[0]):
        module = name
        while module := module.rpartition(".")[0]:
            subject = name[len(module) + 1 :]
            rows = (Row(module, line) for line in table.lines(module, f" {subject} "))
            found += [Match(patch, row) for row in rows if row.subject == subject]
    return found[:1]


def describe(row: Row) -> str:
    """One sentence on what a served row does."""
    change = f"came with {row.release[1:]}" if row.release.startswith("<") else f"went in {row.release}"
    successor = row.successor.split()[0]
    if row.kind == "positional":
        return f"Since {row.release}, `{row.name}` takes some of its arguments only by keyword."
    if successor.startswith("compatshim.") or (successor == NOTHING and row.kind == "module"):
        return f"`{row.name}` {change}, and is rebuilt."
    if successor == NOTHING:
        return f"`{row.name}` {change}, and has no effect."
    return f"`{row.name}` {change}; use `{row.successor.lstrip('=.').split(' compatshim')[0].replace(':', '.')}`."


def _full_name(found: re.Match[str]) -> str:
    if found["alias"]:
        return f"{_ALIASES[found['alias']]}.{found['aliased']}"
    if found["imported"]:
        return f"{found['source']}.{found['imported']}"
    return ".".join(filter(None, found.groups()))


def _could_be_a_subclass(owner: str, name: str, match: Match) -> bool:
    """Its name ends like the row's class, or the method's name is too particular to be a coincidence."""
    base = match.row.subject.partition(".")[0]
    last_word = [base, *re.findall(r"[A-Z][a-z]*|matrix$|array$", base)][-1]
    return owner.endswith(last_word) or (match.patch is not None and "_" in name)


def _about_arguments(function: str, keyword: str) -> Iterator[Match]:
    """Before Python 3.10 a message names a method without its class."""
    called = function[: -len(".__init__")] if function.endswith(".__init__") else function
    for match in _mentioning(f"({keyword})" if keyword else "positional "):
        subject = match.row.subject.partition("(")[0]
        is_that_callable = subject.rpartition(".")[2] == called.rpartition(".")[2]
        if is_that_callable or (keyword and called == "__init__" and subject[0].isupper()):
            yield match


def _mentioning(word: str) -> Iterator[Match]:
    for package in {patch.target.partition(".")[0] for patch in declared.patches()} | state.packages.keys():
        for patch, table in _tables(package, with_python=False):
            for module in table.sections:
                yield from (Match(patch, Row(module, line)) for line in table.lines(module, word))


@functools.lru_cache(maxsize=None)
def _tables(package: str, with_python: bool = True) -> list[tuple[Patch | None, Table]]:
    """Served rows come first. Any name may be one of the standard library's."""
    targets = (package, state.INTERPRETER) if with_python else (package,)
    patches = [patch for patch in declared.patches() if declared.package_of(patch) in targets]
    served: list[tuple[Patch | None, Table]] = [(patch, Table(path)) for patch in patches for path in patch.rows]
    return served + [(None, table) for target in targets if (table := catalogue.removed_table(target))]
