"""A callable that passes for another one: whatever is read from it or written to it is the original's.

A function could not do that, because its `__code__`, `__defaults__` and hash are its own.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

FunctionType: Any = type(lambda: None)
_OWN_ATTRIBUTES = frozenset(["__call__", "__get__", "__reduce_ex__", "__copy__", "__deepcopy__", "_original"])
_read = object.__getattribute__


class Proxy:
    # Python looks `__call__` up on the class. As a slot it still leads to each instance's own function.
    __slots__ = ("__call__", "__dict__", "__weakref__", "_original")

    def __getattribute__(self, name: str) -> Any:
        stock = _read(self, "_original")
        if name in _read(self, "__dict__") or (name in _OWN_ATTRIBUTES and hasattr(type(self), name)):
            return _read(self, name)
        if name == "__signature__" and _is_callable_object(stock):
            import inspect

            return inspect.signature(stock)
        return getattr(stock, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(original(self), name, value)

    def __delattr__(self, name: str) -> None:
        delattr(original(self), name)

    def __dir__(self) -> list[str]:
        return dir(original(self))

    def __repr__(self) -> str:
        return repr(original(self))

    # A table that is keyed by the original, or by the proxy, finds both.
    def __eq__(self, other: object) -> bool:
        return original(other) is original(self)

    def __hash__(self) -> int:
        return hash(original(self))

    def __reduce_ex__(self, protocol: Any) -> Any:
        stock = original(self)
        if type(stock) is not FunctionType:
            return stock.__reduce_ex__(protocol)
        # pickle saves a function by name, and demands that the name lead to the very object.
        at_that_name = getattr(sys.modules.get(stock.__module__), stock.__qualname__, None)
        if at_that_name is not self and original(at_that_name) is stock:
            import operator

            return operator.getitem, ([at_that_name], 0)
        return stock.__qualname__

    def __deepcopy__(self, memo: Any) -> Any:
        import copy

        duplicate = copy.deepcopy(original(self), memo)
        return self if duplicate is original(self) else duplicate

    def __copy__(self) -> Proxy:
        return self


def _is_callable_object(stock: Any) -> bool:
    """Tell whether `inspect` would take the signature from the class's `__call__`, which for a proxy is a slot."""
    return type(type(stock).__call__) is FunctionType and not hasattr(stock, "__wrapped__")


class _BindingProxy(Proxy):
    __slots__ = ()

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else _MethodType(self, instance)


_MethodType: Any = type(Proxy.__dir__.__get__(0))
_classes: dict[type, type] = {}


def proxy(stock: Any, call: Callable[..., Any], **own_attributes: Any) -> Any:
    """Make an object that passes for `stock`, but whose calls go to `call`."""
    stock = original(stock)
    kind = type(stock)
    if kind not in _classes:  # Some tools go by the name of the type.
        base = _BindingProxy if hasattr(kind, "__get__") else Proxy
        _classes[kind] = type(kind.__name__, (base,), {"__slots__": ()})
    made: Any = _classes[kind]()
    for name, value in {"_original": stock, "__call__": call, **own_attributes}.items():
        object.__setattr__(made, name, value)
    return made


def original(wrapped: Any) -> Any:
    """Give the library's own object behind a wrapper of ours. Anything else is returned as it is."""
    return _read(wrapped, "_original") if issubclass(type(wrapped), Proxy) else wrapped
