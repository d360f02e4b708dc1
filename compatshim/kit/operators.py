"""Wraps torch's operators so that subclasses, TorchScript, fx, torch.compile and pickle notice no difference."""

from __future__ import annotations

import functools
import sys
from types import CodeType, FrameType, FunctionType
from typing import TYPE_CHECKING, Any, Callable, Sequence

from ..engine.proxy import original, proxy
from ..engine.unseen_importlib_bootstrap import call_through
from . import dynamo

try:
    from ._calls import healthy_path
except ImportError:  # It was not built.
    healthy_path = None  # type: ignore[assignment]

if TYPE_CHECKING:
    from ..engine.changes import Changes
    from ..engine.layers import Layer


def wrap_operator(
    changes: Changes,
    owner: Any,
    name: str,
    *,
    when: Callable[..., object],
    fix: Callable[..., Any],
    also_on: Sequence[Any] = (),
    raises: type | None = RuntimeError,
    warns: bool = False,
    overridable: bool = True,
    after_failure: bool = False,
) -> None:
    """Like `changes.wrap`. Compiled code gets the fix too; scripted code goes on calling the stock operator.

    warns        the operator is a builtin that can warn; without the extension, keeping that on the caller's line
                 costs 0.5 us
    overridable  `__torch_function__` applies to it
    """
    build = functools.partial(_operator_proxy, warns=warns, overridable=overridable)
    changes.wrap(
        owner, name, when=when, fix=fix, also_on=also_on, build=build, raises=raises, after_failure=after_failure
    )


def _operator_proxy(layer: Layer, warns: bool, overridable: bool) -> Any:
    from torch.jit import _builtins
    from torch.overrides import handle_torch_function, has_torch_function

    ask_the_patch = call_through(layer)

    def call(*args: Any, **kwargs: Any) -> Any:
        # Dispatch from here, so that a handler's `func is torch.<name>` holds.
        operands = (*args, *kwargs.values()) if kwargs else args
        if overridable and has_torch_function(operands):
            return handle_torch_function(wrapper, operands, *args, **kwargs)
        if warns and not layer.takes(args, kwargs):
            return _as_called_from(sys._getframe(1))(layer.inner, args, kwargs)
        return ask_the_patch(*args, **kwargs)

    # A Python function, and a method of Tensor, already hand a handler the wrapper that stands at their name.
    finds_the_wrapper = layer.is_in_a_class or isinstance(layer.inner, FunctionType)
    overridable = overridable and not (layer.after_failure and finds_the_wrapper)
    has_override = has_torch_function if overridable else None
    entry = call if healthy_path is None else healthy_path(layer, call, has_override, layer.after_failure)
    # torch.compile cannot trace a failure, so it is pointed to the original, as by an ordinary wrapper.
    is_traced_as_stock = layer.after_failure and isinstance(layer.inner, FunctionType)
    wrapper = proxy(
        layer.inner, entry, **({"_torchdynamo_inline": original(layer.inner)} if is_traced_as_stock else {})
    )
    # TorchScript knows its builtins by id(). The layer is kept for good, and so is this wrapper's id.
    if scripted_as := _builtins._find_builtin(original(layer.inner)):
        _builtins._register_builtin(wrapper, scripted_as)
    return wrapper


def _as_called_from(caller: FrameType) -> Callable[..., Any]:
    """A relay that passes for the caller's line: a warning from C++ lands on the innermost Python frame."""
    place = caller.f_code.co_filename, caller.f_code.co_name, caller.f_lineno or 1
    return FunctionType(_relay_code(*place, dynamo.skip_code()), caller.f_globals)


@functools.lru_cache(maxsize=256)
def _relay_code(file: str, function: str, line: int, skip_code: Any) -> CodeType:
    relay = (lambda operator, args, kwargs: operator(*args, **kwargs)).__code__
    relay = relay.replace(co_filename=file, co_name=function, co_firstlineno=line)
    if skip_code:
        skip_code(relay)
    return relay
