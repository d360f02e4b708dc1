"""Makes torch.compile treat a program with our wrappers as it does one without them.

After a graph break, eager code runs under dynamo's frame hook, which would turn each wrapper that it meets into one
more graph. A frame that is marked here is still followed when compiled code calls it.
"""

from __future__ import annotations

import functools
import sys
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ..engine import hook, state
from ..engine.proxy import Proxy
from ..engine.supplies import SuppliedAttribute

_EVAL_FRAME = "torch._dynamo.eval_frame"
_LOADED_AT_FIRST_USE = "compatshim.engine.caller", "compatshim.engine.old_arguments"


def skip_code() -> Any:
    """Dynamo's function for marking a code object; None while dynamo is not loaded."""
    return getattr(sys.modules.get(_EVAL_FRAME), "skip_code", None)


@functools.lru_cache(maxsize=None)
def prepare() -> None:
    # Each package brings patch files of its own, before or after dynamo is loaded.
    for name in [_EVAL_FRAME, *state.packages, *_LOADED_AT_FIRST_USE]:
        hook.watch(_Marker(name))
    hook.watch(_GuardMender("torch._dynamo.guards"))
    hook.watch(_MethodHider("torch._dynamo.variables.tensor"))
    state.traced_code = _traced_code


def _traced_code() -> CodeType | None:
    try:
        translator = sys.modules["torch._dynamo.symbolic_convert"].InstructionTranslator.current_tx()
        return translator.output.current_tx.f_code
    except (KeyError, AttributeError):  # Nothing is being traced.
        return None


class _GuardMender(hook.Watcher):
    """A guard on a function's defaults or closure reads them in C++, which a wrapper cannot answer."""

    def after(self, guards: Any, late: bool) -> None:
        stock = getattr(guards.GuardBuilder, "get_guard_manager_from_source", None)
        if stock is None:  # Before torch 2.4 guards were Python.
            return

        @functools.wraps(stock)
        def on_the_original(builder: Any, source: Any) -> Any:
            if type(source).__name__ in ("DefaultsSource", "ClosureSource", "CodeSource"):
                holder = builder.get(source.base.name() if callable(source.base.name) else source.base)
                if issubclass(type(getattr(holder, "__func__", holder)), Proxy):
                    import dataclasses

                    source = dataclasses.replace(source, base=guards.AttrSource(source.base, "_original"))
            return stock(builder, source)

        guards.GuardBuilder.get_guard_manager_from_source = on_the_original


class _MethodHider(hook.Watcher):
    """Dynamo answers `hasattr` of a tensor from a copy of the class's namespace, where supplied methods show."""

    def after(self, variables: Any, late: bool) -> None:
        attributes = getattr(variables, "all_tensor_attrs", {})
        for name in [name for name, value in attributes.items() if type(value) is SuppliedAttribute]:
            del attributes[name]


_SKIPPED_PARTS = tuple(f"compatshim.{part}." for part in ("engine", "era", "kit", "patches", "standins"))


class _Marker(hook.Watcher):
    def after(self, module: Any, late: bool) -> None:
        if skip := skip_code():
            for name, ours in sys.modules.copy().items():
                if name.startswith(_SKIPPED_PARTS):
                    _mark(ours, name, skip)


def _mark(thing: Any, home: str, skip: Any) -> None:
    if type(thing) is CodeType:
        skip(thing)
        parts: list[Any] = list(thing.co_consts)
    elif type(thing) is FunctionType and thing.__globals__["__name__"] == home:
        parts = [thing.__code__]
    elif hasattr(type(thing), "cache_info"):
        parts = [thing.__wrapped__]
    elif type(thing) is property:
        parts = [thing.fget]
    elif (type(thing) is ModuleType and thing.__name__ == home) or (type(thing) is type and thing.__module__ == home):
        parts = list(vars(thing).values())
    else:  # Some functions are kept in tables.
        parts = [part for part in thing.values() if type(part) is FunctionType] if type(thing) is dict else []
    for part in parts:
        _mark(part, home, skip)
