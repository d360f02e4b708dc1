"""What our own patches are built with, and plugins may be. docs/writing-a-patch.md describes each part.

The modules `operators`, `probes`, `widening` and `pickles` are for patches of torch.
"""

from __future__ import annotations

from ..engine.layers import MISSING, ordinary_wrapper
from ..engine.proxy import original
from ..engine.rows import beside, resolve
from ..engine.versions import release

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable

    from ..engine import caller

__all__ = [
    "MISSING",
    "always",
    "at_first_use",
    "beside",
    "caller",
    "missing_name_errors",
    "ordinary_wrapper",
    "original",
    "release",
    "resolve",
]


def always(*args: Any, **kwargs: Any) -> bool:
    """A `when` that takes every call."""
    return True


def at_first_use(module: str) -> Callable[[str], Callable[..., Any]]:
    """`at_first_use(module)(name)` stands for that function, and imports the module only when it is called."""

    def stand_in(name: str) -> Callable[..., Any]:
        return lambda *args, **kwargs: resolve(f"{module}:{name}")(*args, **kwargs)

    return stand_in


def missing_name_errors(module: str, names: Iterable[str]) -> str:
    """The symptom of names that a patch supplies by hand."""
    either = "|".join(names)
    return rf"module '{module}' has no attribute '({either})'|cannot import name '({either})' from '{module}'"


def __getattr__(name: str) -> Any:
    if name == "caller":  # Most programs never need it.
        from ..engine import caller

        return caller
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
