"""Serves `keyword` and `positional` rows: turns a call with an older release's arguments into today's."""

from __future__ import annotations

from . import usage
from .changes import Changes
from .proxy import original
from .rows import NOTHING, Row, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def accept(changes: Changes, module: Any, rows: list[Row]) -> None:
    """The rows are those of one callable."""
    owner, name = rows[0].locate(module)
    try:
        if not hasattr(owner, name):  # A later release has removed it altogether.
            return
    except ImportError:  # A lazy module says so in this way.
        return
    if isinstance(getattr(owner, name), type):
        owner, name = getattr(owner, name), "__init__"
    # An inherited method is wrapped where it is defined, so that no class gains an attribute.
    holder = next(base for base in owner.__mro__ if name in vars(base)) if isinstance(owner, type) else owner
    stored = vars(holder).get(name) or getattr(holder, name)
    has_self = isinstance(holder, type) and not isinstance(stored, staticmethod)
    function = original(getattr(stored, "__func__", stored))
    code = getattr(function, "__code__", None)
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount] if code else ()
    rows = [row for row in rows if row.keyword not in parameters]
    if not rows:
        return
    old = OldArguments(changes._patch_id, rows, function, has_self, only_for=None if holder is owner else owner)
    changes.wrap(holder, name, when=old.are_given, fix=old.call, raises=TypeError, notes_use=False)


class OldArguments:
    """The rows of one callable. `only_for` is the class that they are about, if that inherits the method."""

    def __init__(self, patch_id: str, rows: list[Row], function: Any, has_self: bool, only_for: type | None) -> None:
        self.patch_id, self.function, self.has_self, self.only_for = patch_id, function, has_self, only_for
        self.keywords = {row.keyword: row for row in rows if row.kind == "keyword"}
        self.old_order = next((row for row in rows if row.kind == "positional"), None)
        #: Today's parameters. They are read at the first call that needs them, since that imports `inspect`.
        self.positional: list[str] | None = None
        self.named: set[str] = set()
        self.most_positional = 0.0 if self.old_order else float("inf")

    def are_given(self, /, *args: Any, **kwargs: Any) -> bool:
        if len(args) <= self.most_positional and self.keywords.keys().isdisjoint(kwargs):
            return False
        if self.only_for and not issubclass(args[0] if isinstance(args[0], type) else type(args[0]), self.only_for):
            return False
        return self.translate(args, kwargs) is not None

    def call(self, stock: Any, /, *args: Any, **kwargs: Any) -> Any:
        args, kwargs, used = self.translate(args, kwargs) or (args, kwargs, [])
        for row in used:
            usage.record(self.patch_id, row.name)
            if row.kind == "keyword":
                self.rename(row, kwargs)
        return stock(*args, **kwargs)

    def translate(
        self, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[tuple[Any, ...], dict[str, Any], list[Row]] | None:
        """Moves surplus positional arguments to keywords, and lists the rows that the call needs.

        None if it needs none, or if no release took it.
        """
        positional = self.read_signature()
        used = []
        if self.old_order and len(args) > self.most_positional:
            names = positional[: self.has_self] + self.old_order.successor.split(",")
            kept = int(self.has_self)
            while kept < len(positional) and (names[kept] == positional[kept] or names[kept] not in self.known()):
                kept += 1
            moved = dict(zip(names[kept:], args[kept:]))
            if len(args) > len(names) or not moved.keys().isdisjoint(kwargs):
                return None
            args, kwargs = args[:kept], {**moved, **kwargs}
            used.append(self.old_order)
        given = {*kwargs, *positional[: len(args)]}
        for keyword in [keyword for keyword in kwargs if keyword in self.keywords and keyword not in self.named]:
            if self.keywords[keyword].successor.split()[0] in given and kwargs[keyword] is not None:
                return None
            used.append(self.keywords[keyword])
        return (args, dict(kwargs), used) if used else None

    def known(self) -> set[str]:
        return self.named | self.keywords.keys()

    def rename(self, row: Row, kwargs: dict[str, Any]) -> None:
        value = kwargs.pop(row.keyword)
        if value is None:  # The default of a keyword that is on its way out.
            return
        successor, *converter = row.successor.split()
        if converter:
            value = resolve(converter[0])(value)
        if successor != NOTHING:
            kwargs[successor] = value

    def read_signature(self) -> list[str]:
        if self.positional is None:
            import inspect

            parameters = inspect.signature(self.function).parameters.values()
            self.named = {it.name for it in parameters if it.kind in (it.POSITIONAL_OR_KEYWORD, it.KEYWORD_ONLY)}
            self.positional = [it.name for it in parameters if it.kind < it.VAR_POSITIONAL]
            takes_any_number = any(it.kind is it.VAR_POSITIONAL for it in parameters)
            self.most_positional = len(self.positional) if self.old_order and not takes_any_number else float("inf")
        return self.positional
