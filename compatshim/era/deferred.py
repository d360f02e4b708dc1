"""Lets a file of declarations use a package that it must not import."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Deferred:
    """Stands for a package in a file of declarations, which must load without importing it.

    `torch = deferred("torch", globals())` is replaced by the package itself when that is first needed.
    """

    _waiting: list[Deferred] = []  # noqa: RUF012

    def __init__(self, module: str, names: dict[str, Any]) -> None:
        self._module, self._names = module, names
        self._waiting.append(self)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name != "__version__":
            raise AttributeError(name)
        __import__(self._module)
        self.resolve_all()
        return getattr(sys.modules[self._module], name)

    @classmethod
    def resolve_all(cls) -> None:
        for waiting in [it for it in cls._waiting if it._module in sys.modules]:
            module = sys.modules[waiting._module]
            waiting._names.update({name: module for name, value in waiting._names.items() if value is waiting})
        cls._waiting = [it for it in cls._waiting if it._module not in sys.modules]


def deferred(module: str, names: dict[str, Any]) -> Any:
    return Deferred(module, names)
