"""For what a library does on behalf of old code, as a DataLoader shuffles, where no rewritten line is involved."""

from __future__ import annotations

from types import FunctionType

from ..engine.proxy import original
from . import runtime, session
from .old_code import MARK, caller_is_old, made_by_old_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from ..engine.changes import Changes


def called_by_old_code(*args: Any, **kwargs: Any) -> bool:
    """The `when` of a wrapper."""
    return caller_is_old()


def for_old_code(when: Callable[..., object]) -> Callable[..., object]:
    """Narrows the `when` of a wrapper to the calls that old code makes."""
    return lambda *args, **kwargs: when(*args, **kwargs) and caller_is_old()


def mark_instances(changes: Changes, cls: type) -> None:
    """Lets `made_by_old_code` know the objects of this class later, whoever uses them and in whichever process."""

    def construct(stock: Any, self: Any, /, *args: Any, **kwargs: Any) -> None:
        self.__dict__[MARK] = True
        stock(self, *args, **kwargs)

    changes.wrap(cls, "__init__", when=called_by_old_code, fix=construct, notes_use=False)


def era_is_before(package: str, version: str) -> bool:
    era = session.tried_era() or session.era
    return era is not None and era.is_before(package, version)


era_is_before._dynamo_marked_constant = True  # type: ignore[attr-defined]


def wrap_for_old_objects(
    changes: Changes, cls: type, name: str, fix: Callable[..., Any], when: Callable[..., object] | None = None
) -> None:
    """Sends the calls of a method to `fix(stock, self, ...)`, for the objects that old code has made."""

    def takes(self: Any, /, *args: Any, **kwargs: Any) -> object:
        return MARK in self.__dict__ and when(self, *args, **kwargs)  # type: ignore[misc]

    mark_instances(changes, cls)
    changes.wrap(cls, name, when=takes if when else made_by_old_code, fix=fix)


def give_old_default(changes: Changes, cls: type, keyword: str, position: int, value: Any) -> None:
    """For the objects that old code makes without that argument. `position` does not count `self`."""

    def lacks_it(self: Any, /, *args: Any, **kwargs: Any) -> bool:
        return len(args) <= position and keyword not in kwargs and caller_is_old()

    changes.wrap(cls, "__init__", when=lacks_it, fix=lambda stock, /, *a, **k: stock(*a, **k, **{keyword: value}))


def with_globals(function: Any, **names: Any) -> Callable[..., Any]:
    """A copy of a library's function that finds these names in the place of its module's."""
    stock = original(function)
    copy = FunctionType(stock.__code__, {**stock.__globals__, **names}, None, stock.__defaults__, stock.__closure__)
    copy.__kwdefaults__ = stock.__kwdefaults__
    return copy


class OldModule:
    """A module whose functions act as they do for old code."""

    def __init__(self, module: Any) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return runtime.callee(getattr(self._module, name))


def run_forward_as_old_code(changes: Changes, layer: Any, when: Callable[..., object] | None = None) -> None:
    """For a layer that old code has made, and whose `forward` only calls `F.something`."""
    forward = with_globals(layer.forward, F=OldModule(original(layer.forward).__globals__["F"]))
    wrap_for_old_objects(changes, layer, "forward", lambda stock, /, *a, **k: forward(*a, **k), when)
