"""`@torch.no_grad` without brackets."""

from __future__ import annotations

import functools
import types
from typing import Any


def is_bare_decorator(context: Any, function: Any) -> bool:
    return callable(function)


def become_decorated(stock: Any, context: Any, function: Any) -> None:
    """`@torch.no_grad` has made an instance already, so that instance has to turn into the decorated function."""
    decorated = type(context)()(function)
    context.__class__ = _Decorated
    functools.update_wrapper(context, decorated)


class _Decorated:
    __wrapped__: Any
    __qualname__: str

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.__wrapped__(*args, **kwargs)

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> str:
        return self.__qualname__
