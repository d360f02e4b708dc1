"""Text that old code runs, as in `eval("optim.%s(model.parameters())" % name)`."""

from __future__ import annotations

import builtins
from _functools import partial  # This file may be loaded in the middle of `import functools`.

from compatshim.era.behaviour import Behaviour
from compatshim.era.rules import OnValue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def has_own_builtins(namespace: Any) -> bool:
    """Rewritten code finds its helpers among Python's builtins."""
    given = namespace.get("__builtins__", builtins) if isinstance(namespace, dict) else builtins
    return given is not builtins and given is not vars(builtins)


def with_text_compiled(mode: str, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return the arguments of `eval` or `exec`, with old bytecode in the place of the text."""
    from compatshim.era.compiler import compile_evaluated

    if not arguments or not isinstance(arguments[0], (str, bytes)) or any(map(has_own_builtins, arguments[1:2])):
        return arguments
    text, *namespaces = arguments
    if mode == "eval":
        text = text.lstrip(" \t") if isinstance(text, str) else text.lstrip(b" \t")
    try:
        return compile_evaluated(text, mode), *namespaces
    except (SyntaxError, ValueError, RecursionError):  # Python has its own error for it, or can run it as it is.
        return arguments


PATCH = Behaviour(
    "python.era.evaluated_text",
    changed="",
    then="Text that old code gives to `eval` or `exec` is old code too.",
    now="Text that is given to `eval` or `exec` has today's meaning.",
    example='eval("dict(async=True)")',
    old_value="{'async': True}",
    remedy="Write the code out.",
    rules=[OnValue("builtins", mode, partial(with_text_compiled, mode)) for mode in ("eval", "exec")],
)
