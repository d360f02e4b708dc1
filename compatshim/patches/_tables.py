"""Applies the families that are data: moved names, and keywords that were dropped or renamed."""

from __future__ import annotations

import functools
from importlib import import_module
from typing import Any, Iterable, Mapping

from compatshim import Call, Changes


class At:
    """Where an object lives now, as "module:attribute". It is imported when first asked for."""

    def __init__(self, path: str) -> None:
        self.path = path

    def get(self) -> Any:
        module, _, attributes = self.path.partition(":")
        return functools.reduce(getattr, filter(None, attributes.split(".")), import_module(module))


def resolve(value: Any) -> Any:
    return value.get() if isinstance(value, At) else value


def supply_names(changes: Changes, table: Mapping[str, Mapping[str, Any]]) -> None:
    """`table[module][name]` is a value or an `At`. Names that the module still has are left alone."""

    def supply(names: Mapping[str, Any], module: Any) -> None:
        for name, value in names.items():
            if name not in vars(module):
                changes.supply_lazily(module, name, functools.partial(resolve, value))

    for module, names in table.items():
        changes.after_import(module, functools.partial(supply, names))


def missing_name_errors(table: Mapping[str, Iterable[str]]) -> list[str]:
    """The symptoms of a table of names."""
    return [
        rf"module '{module}' has no attribute '({either})'|cannot import name '({either})' from '{module}'"
        for module, names in table.items()
        for either in ["|".join(names)]
    ]


def keyword_calls(table: Mapping[str, Iterable[str]]) -> list[Call]:
    """The broken calls of a table of keywords. The glob also covers names exported from a parent package."""
    return [
        Call(f"{path.partition('.')[0]}.*{path.partition(':')[2]}", keyword=keyword)
        for path, keywords in table.items()
        for keyword in keywords
    ]


def accept_keywords(changes: Changes, table: Mapping[str, Mapping[str, Any]]) -> None:
    """`table["module:callable"][keyword]` is (successor, convert), or None for a keyword that has no effect now."""

    def accept(path: str, module: Any) -> None:
        import inspect

        owner, name = module, path.partition(":")[2]
        if isinstance(getattr(owner, name), type):
            owner, name = getattr(owner, name), "__init__"
        parameters = inspect.signature(getattr(owner, name)).parameters
        lost = {keyword: successor for keyword, successor in table[path].items() if keyword not in parameters}

        def translate(stock: Any, /, *args: Any, **kwargs: Any) -> Any:
            for keyword in lost.keys() & kwargs:
                value = kwargs.pop(keyword)
                if lost[keyword] and value is not None:
                    successor, convert = lost[keyword]
                    kwargs[successor] = convert(value)
            return stock(*args, **kwargs)

        if lost:
            changes.wrap(owner, name, when=lambda *args, **kwargs: any(key in lost for key in kwargs), fix=translate)

    for path in table:
        changes.after_import(path.partition(":")[0], functools.partial(accept, path))


def same(value: Any) -> Any:
    return value


def always(*args: Any, **kwargs: Any) -> bool:
    return True
