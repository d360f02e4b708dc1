"""Gives unpickled modules the attributes that their class has gained since they were saved."""

from __future__ import annotations

from typing import Any, Mapping

from compatshim import Changes


def fill_on_unpickle(changes: Changes, table: Mapping[type, Mapping[str, Any]]) -> None:
    """`table[class][attribute]` is the value that keeps the old behaviour, or a function of the module."""
    import inspect

    import torch

    def is_set_by(cls: type, name: str) -> bool:
        return name in inspect.unwrap(vars(cls)["__init__"]).__code__.co_names

    # Only what this release's constructor sets, so that a copy of a fresh module gains nothing.
    gained = {
        cls: {name: value for name, value in values.items() if is_set_by(cls, name)}
        for cls, values in table.items()
        if "__init__" in vars(cls)
    }

    def absent(module: Any, state: Mapping[str, Any]) -> dict[str, Any]:
        known = (item for cls in type(module).__mro__ if cls in gained for item in gained[cls].items())
        return {name: value for name, value in known if name not in state}

    def fill(stock: Any, module: Any, state: Mapping[str, Any]) -> None:
        stock(module, state)
        for name, value in absent(module, state).items():
            if not hasattr(module, name):
                vars(module)[name] = value(module) if callable(value) else value

    changes.wrap(torch.nn.Module, "__setstate__", when=absent, fix=fill)
