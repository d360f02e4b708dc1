"""Judges calls of the callables that patches have wrapped."""

from __future__ import annotations

from fnmatch import fnmatchcase
from typing import Any

from ..engine import layers
from ..engine.declaration import Call, Patch
from ..engine.old_arguments import OldArguments
from ..isolation.lookup import OPAQUE, look_up
from ..isolation.worker import Importer
from ..source.model import Arguments, Question
from . import calls
from .verdict import Verdict


class Wrapped:
    """A call as the patches see it. A wrapper takes any arguments, so its signature proves nothing."""

    def __init__(self, importer: Importer, question: Question) -> None:
        self.importer, self.question = importer, question
        #: A wrapper stands in front of the callable, and would not mend this call.
        self.refused = False
        self.function, self.arguments = self.entry()
        self.layers = layers.layers_around(self.function)
        dummies = (None,) * self.arguments.positional, dict(self.arguments.keywords)
        self.willing_patches = [layer.patch_id for layer in self.layers if layer.takes(*dummies)]
        #: The keyword and positional rows that the call needs, with their patches' ids.
        self.rows = [
            (layer.patch_id, row)
            for layer in self.layers
            if isinstance(old := getattr(layer.when, "__self__", None), OldArguments)
            for row in (old.translate(*dummies) or ((), {}, []))[2]
        ]

    def entry(self) -> tuple[Any, Arguments]:
        assert self.question.arguments is not None
        try:
            return calls.entry(look_up(self.importer, self.question.name), self.question.arguments)
        except Exception:
            return OPAQUE, self.question.arguments

    def judge(self, stock: Verdict | None, patches: list[Patch]) -> Verdict | None:
        """Call it while the patches are off."""
        function, arguments = self.entry()
        if function is OPAQUE or (function is self.function and stock is None):
            return stock
        wrappers = [layer.patch_id for layer in self.layers]
        claims = [
            (patch.id, call)
            for patch in patches
            if patch.id in wrappers or not wrappers
            for call in patch.calls
            if self.matches(call, function)
        ]
        claims += [(patch_id, Call(row.name, keyword=row.keyword, positional=1)) for patch_id, row in self.rows]
        if stock is None and not claims:
            return None
        stock = stock or Verdict(describe(claims[0][1]), ("TypeError", "RuntimeError", "Exception"))
        known = {call.keyword: id for id, call in claims if call.keyword}
        for keyword, value in arguments.keywords:
            if wrappers and keyword in known and value is not ... and not self.willing_patches:
                self.refused = True
                return stock._replace(reason=f"this release cannot do {keyword}={value}")
        if known:
            try:
                others = tuple(it for it in arguments.keywords if it[0] not in known)
                calls.check(function, arguments._replace(keywords=others, open_ended=True))
            except TypeError as error:
                self.refused = True
                return Verdict.on(error)
        patch = next(iter([id for id, _ in claims] + self.willing_patches), None)
        self.refused = bool(wrappers) and patch is None
        return stock._replace(patch=patch, row=self.rows[0][1].name if self.rows else "")

    def matches(self, call: Call, stock_function: Any) -> bool:
        written = self.question.name.dotted()
        defined = f"{getattr(stock_function, '__module__', '')}.{getattr(stock_function, '__qualname__', '')}"
        names = {
            written,
            defined,
            *(name[: -len(".__init__")] for name in (written, defined) if name.endswith(".__init__")),
        }
        if not any(fnmatchcase(name, call.name) for name in names):
            return False
        signature = calls.signature_of(stock_function)
        parameters = list(signature.parameters) if signature else []
        passed = {*dict(self.arguments.keywords), *parameters[: self.arguments.positional]}
        return (
            (not call.keyword or (call.keyword in passed and call.keyword not in parameters))
            and (not call.without or not (call.without in passed or self.arguments.open_ended))
            and self.arguments.positional >= call.positional
        )


def describe(call: Call) -> str:
    if call.keyword:
        return f"this release does not take {call.keyword}"
    if call.without:
        return f"this release needs {call.without}"
    return "this release does not take these arguments" if call.positional else "this release refuses the call"
