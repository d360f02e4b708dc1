"""Wraps torch's operators so that subclasses, TorchScript, fx, torch.compile and pickle notice no difference."""

from __future__ import annotations

import functools
import sys
from types import CodeType, FrameType, FunctionType, MethodType
from typing import TYPE_CHECKING, Any, Callable, Sequence

from . import _dynamo

if TYPE_CHECKING:
    from compatshim.engine.changes import Changes
    from compatshim.engine.layers import Layer

# TorchScript knows its builtins by id(), so a registered twin must never be freed.
_twins: list[Twin] = []


def wrap_operator(
    changes: Changes,
    owner: Any,
    name: str,
    *,
    when: Callable[..., object],
    fix: Callable[..., Any],
    also_on: Sequence[Any] = (),
    warns: bool = False,
    overridable: bool = True,
) -> None:
    """Like `changes.wrap`. Scripted code goes on calling the stock operator.

    warns        the operator is a builtin that can warn; keeping its warnings on the caller's line costs 1 us
    overridable  `__torch_function__` applies to it
    """
    _dynamo.mark_our_frames()
    changes.wrap(owner, name, when=when, fix=fix, also_on=also_on, build=lambda it: _twin(it, warns, overridable))


class Twin:
    """Equal to the operator and hashed like it, so tables keyed by either one find both.

    A plain function could not be: a subclass's handler table made before activation would miss it.
    """

    __wrapped__: Any

    def __eq__(self, other: object) -> bool:
        return _stock(other) is _stock(self)

    def __hash__(self) -> int:
        return hash(_stock(self))

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(_stock(self))

    def __getattr__(self, name: str) -> Any:
        return getattr(_stock(self), name)

    def __repr__(self) -> str:
        return repr(_stock(self))

    def __reduce_ex__(self, protocol: Any) -> Any:
        stock = _stock(self)
        return stock.__qualname__ if isinstance(stock, FunctionType) else stock.__reduce_ex__(protocol)

    def __deepcopy__(self, memo: object = None) -> Twin:
        return self

    __copy__ = __deepcopy__


def _stock(operator: Any) -> Any:
    while issubclass(type(operator), Twin):
        operator = operator.__wrapped__
    return operator


def _twin(layer: Layer, warns: bool, overridable: bool) -> Twin:
    from torch.jit import _builtins
    from torch.overrides import handle_torch_function, has_torch_function

    def call(*args: Any, **kwargs: Any) -> Any:
        # Dispatch from here, so that a handler's `func is torch.<name>` holds.
        operands = (*args, *kwargs.values()) if kwargs else args
        if overridable and has_torch_function(operands):
            return handle_torch_function(twin, operands, *args, **kwargs)
        try:  # Layer.takes, written out: this is the hot path.
            takes = layer.when(*args, **kwargs)
        except Exception:
            takes = False
        if takes:
            return layer.mend(layer.inner, args, kwargs)
        if warns:
            return _as_called_from(sys._getframe(1))(layer.inner, args, kwargs)
        return layer.inner(*args, **kwargs)

    stock = layer.inner
    members = {
        "__call__": staticmethod(call),
        "__doc__": stock.__doc__,
        "__module__": getattr(stock, "__module__", None),
    }
    if hasattr(type(stock), "__get__"):
        members["__get__"] = lambda self, instance, owner=None: self if instance is None else MethodType(self, instance)
    twin: Twin = type("Twin", (Twin,), members)()
    twin.__wrapped__ = stock
    if scripted_as := _builtins._find_builtin(stock):
        _builtins._register_builtin(twin, scripted_as)
        _twins.append(twin)
    return twin


def _as_called_from(caller: FrameType) -> Callable[..., Any]:
    """A relay that passes for the caller's line: a warning from C++ lands on the innermost Python frame."""
    place = caller.f_code.co_filename, caller.f_code.co_name, caller.f_lineno or 1
    return FunctionType(_relay_code(*place, _dynamo.skip_code()), caller.f_globals)


@functools.lru_cache(maxsize=256)
def _relay_code(file: str, function: str, line: int, skip_code: Any) -> CodeType:
    relay = (lambda operator, args, kwargs: operator(*args, **kwargs)).__code__
    relay = relay.replace(co_filename=file, co_name=function, co_firstlineno=line)
    if skip_code:
        skip_code(relay)
    return relay
