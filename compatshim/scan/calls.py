"""Tells, without making it, whether a call is bound to fail."""

from __future__ import annotations

import dis
import functools
import inspect
import re
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from ..source.model import Arguments

_SAYS_REMOVED = re.compile(r"remov|deprecat|no longer", re.IGNORECASE)


def entry(called: Any, arguments: Arguments) -> tuple[Any, Arguments]:
    """The function that the call enters, and the arguments that it gets."""
    with_self = arguments._replace(positional=arguments.positional + 1)
    if isinstance(called, type) and type(called).__call__ is type.__call__ and called.__init__ is not object.__init__:  # type: ignore[misc]
        return called.__init__, with_self  # type: ignore[misc]
    if isinstance(called, MethodType):
        return called.__func__, with_self
    return called, arguments


def check(called: Any, arguments: Arguments) -> None:
    """Raises what the call would, where that is certain."""
    if isinstance(called, ModuleType) and not callable(called):
        raise TypeError("it is a module, and cannot be called")
    function, arguments = entry(called, arguments)
    if function is object.__init__ and (arguments.positional > 1 or arguments.keywords):
        raise TypeError("it takes no arguments")
    if type(function) is FunctionType and is_stub(function.__code__):
        raise RuntimeError("it has been removed, and only raises")
    if signature := signature_of(function):
        bind = signature.bind_partial if arguments.open_ended else signature.bind
        bind(*[None] * arguments.positional, **dict(arguments.keywords))


def signature_of(function: Any) -> inspect.Signature | None:
    """Only of Python code, as written: a decorator or a builtin may take more than it says."""
    if type(function).__name__ == "_ArrayFunctionDispatcher":  # NumPy's, which passes every argument on.
        function = function.__wrapped__
    if type(function) is not FunctionType:
        return None
    defaults = (None,) * len(function.__defaults__ or ())  # A real one may be inspect's own mark for "none".
    bare = FunctionType(function.__code__, {}, None, defaults, function.__closure__)
    bare.__kwdefaults__ = dict.fromkeys(function.__kwdefaults__ or ())
    return inspect.signature(bare)


@functools.lru_cache(maxsize=None)
def is_stub(code: CodeType) -> bool:
    """It can only raise, and says that it was removed. An abstract method raises too, but says no such thing."""
    instructions = list(dis.get_instructions(code))
    if any(it.opname.startswith(("RETURN", "YIELD")) for it in instructions if not _is_dead(it, instructions)):
        return False
    return any(it.opname == "LOAD_CONST" and _SAYS_REMOVED.search(str(it.argval)) for it in instructions)


def _is_dead(instruction: dis.Instruction, instructions: list[dis.Instruction]) -> bool:
    """Before Python 3.10, `return None` is compiled even after a final `raise`."""
    ending = instructions[-3:]
    follows_raise = ending[0].opname == "RAISE_VARARGS" and not any(it.is_jump_target for it in ending[1:])
    return follows_raise and instruction is instructions[-1]
