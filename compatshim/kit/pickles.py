"""Gives unpickled modules the attributes that their class has gained since they were saved."""

from __future__ import annotations

from typing import Any, Mapping

from compatshim import Changes


def fill_on_unpickle(changes: Changes, table: Mapping[type, Mapping[str, Any]]) -> None:
    """`table[class][attribute]` is the value that keeps the old behaviour, or a function of the module."""
    import torch

    def absent(module: Any, state: Mapping[str, Any]) -> dict[str, Any]:
        known = ((cls, *item) for cls in type(module).__mro__ if cls in table for item in table[cls].items())
        return {name: value for cls, name, value in known if name not in state and _uses(cls, name)}

    def fill(stock: Any, module: Any, state: Mapping[str, Any]) -> None:
        stock(module, state)
        for name, value in absent(module, state).items():
            if not hasattr(module, name):
                vars(module)[name] = value(module) if callable(value) else value

    changes.wrap(torch.nn.Module, "__setstate__", when=absent, fix=fill)


def _uses(cls: type, attribute: str) -> bool:
    """Whether this release's class knows the attribute, so that a copy of a fresh module gains nothing."""
    import inspect

    methods = (inspect.unwrap(member) for member in vars(cls).values() if inspect.isfunction(member))
    return any(attribute in method.__code__.co_names for method in methods)
