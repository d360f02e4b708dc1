"""`__era__`, the one name that rewritten code has beside its own.

Each old module binds it, so a tool that saves a function by value, as cloudpickle does, saves it too. What is saved in
its place needs nothing of ours: where it is loaded it gives the era of that process, or else today's meaning.
"""

from __future__ import annotations

import builtins
from types import CodeType, FunctionType

from . import runtime

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "__era__"


class Helpers:
    def __init__(self) -> None:
        self.operate, self.call_attribute = runtime.operate, runtime.call_attribute
        self.call_function = runtime.call_function
        self.callee, self.read, self.value = runtime.callee, runtime.read, runtime.value
        self.mendable_error, self.Destination = runtime.mendable_error, runtime.Destination

    @property
    def edited(self) -> Any:
        """The same helpers for a line that has been edited since `setup`."""
        from . import edited_lines

        return edited_lines

    @property
    def EraInDoubt(self) -> Any:
        from .stopping import EraInDoubt

        return EraInDoubt

    def __reduce__(self) -> tuple[Any, ...]:
        standalone = FunctionType(
            _without_our_path(_helpers_where_loaded.__code__), {"__builtins__": builtins, "__name__": "__main__"}
        )
        return standalone, (runtime.OPERATORS,)

    def __deepcopy__(self, memo: Any) -> Helpers:
        return self


def are_published() -> bool:
    return hasattr(builtins, NAME)


def publish() -> None:
    """Make the helpers a builtin, which is where an old module gets them from."""
    setattr(builtins, NAME, Helpers())
    setattr(builtins, runtime.CALLEE_NAME, runtime.callee)


def _without_our_path(code: CodeType) -> CodeType:
    constants = [_without_our_path(it) if isinstance(it, CodeType) else it for it in code.co_consts]
    return code.replace(co_filename="<era>", co_consts=tuple(constants))


def _helpers_where_loaded(operators: dict[str, Any]) -> Any:
    """Give the helpers of this process's era, or ones that change nothing. It is saved by value, without globals."""
    import builtins
    from functools import partial
    from types import SimpleNamespace

    plain = SimpleNamespace(
        operate=lambda symbol, *operands: partial(operators[symbol], *operands),
        call_attribute=lambda holder, name, /, *args, **kwargs: partial(getattr(holder, name), *args, **kwargs),
        call_function=partial,
        callee=lambda function: function,
        read=getattr,
        value=lambda use, given: given,
        mendable_error=tuple,
        EraInDoubt=(),
    )
    plain.edited = SimpleNamespace(**vars(plain))
    return getattr(builtins, "__era__", plain)
