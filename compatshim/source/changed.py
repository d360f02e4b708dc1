"""Finds the lines whose meaning has changed since an era, from the source alone."""

from __future__ import annotations

import ast
from fnmatch import fnmatchcase
from typing import Any, Iterator

from ..engine.declaration import Call
from ..era.arithmetic import SYMBOLS, UNARY_SYMBOLS
from ..era.behaviour import Behaviour
from ..era.compiler import behaviours
from ..era.dates import Era
from ..era.nodes import last_name, subscript_index
from .uses import resolve

_WORTH_A_LOOK = (ast.Call, ast.BinOp, ast.AugAssign, ast.UnaryOp, ast.Compare, ast.Attribute, ast.Subscript, ast.Raise)
_MOST_STEPS = 200


class Source:
    """One module, as the `finds` of a behaviour see it. Its methods take any node, or None."""

    last_name = staticmethod(last_name)
    index = staticmethod(subscript_index)

    def __init__(self, tree: ast.Module) -> None:
        names = resolve(tree)
        self.name, self._packages = names.dotted, names.packages
        self._values: dict[tuple[ast.AST, str], list[tuple[int, ast.expr]]] = {}
        self._scopes: dict[ast.AST, ast.AST] = {}
        self._called: set[ast.AST] = set()
        self._tree, self._steps = tree, 0
        waiting: list[tuple[ast.AST, ast.AST]] = [(tree, tree)]
        while waiting:
            node, scope = waiting.pop()
            self._scopes[node] = scope
            self._note(node, scope)
            inner = node if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) else scope
            waiting += [(child, inner) for child in ast.iter_child_nodes(node)]

    def nodes(self) -> Iterator[Any]:
        for node in self._scopes:
            if isinstance(node, _WORTH_A_LOOK):
                yield node

    def has_sign(self, node: ast.AST, sign: Any) -> bool:
        self._steps = 0
        return self.matches(node, sign) if isinstance(sign, Call) else bool(sign(node, self))

    def kind(self, node: Any) -> str:
        return type(node).__name__

    def imports(self, package: str) -> bool:
        return package in self._packages

    def is_called(self, node: Any) -> bool:
        return node in self._called

    def is_torch(self, call: Any) -> bool:
        """Whether the call is of a function of torch, or of a method that may be a tensor's."""
        if not (isinstance(call, ast.Call) and self.imports("torch")):
            return False
        first = self.name(call.func).partition(".")[0]
        if first in self._packages or not isinstance(call.func, ast.Attribute):
            return first == "torch"
        holders = [call.func.value, *self.values_of(call.func.value)]
        is_array = any(
            self.name(getattr(it, "func", None)).startswith("numpy.") or last_name(it) == "numpy" for it in holders
        )
        return not is_array

    def values_of(self, node: Any) -> list[ast.expr]:
        """What a name was last given before this line, in its function or else in the module."""
        self._steps += 1
        if not isinstance(node, ast.Name) or self._steps > _MOST_STEPS:
            return []
        scope = self._scopes.get(node, self._tree)
        given = self._values.get((scope, node.id)) or self._values.get((self._tree, node.id), [])
        earlier = [entry for entry in given if entry[0] < node.lineno]
        return [max(earlier, key=lambda entry: entry[0])[1]] if earlier else []

    def constant(self, node: Any) -> Any:
        return node.value if isinstance(node, ast.Constant) else None

    def is_integer_literal(self, node: Any) -> bool:
        """An integer, or a list of them."""
        if isinstance(node, (ast.List, ast.Tuple)):
            return all(map(self.is_integer_literal, node.elts))
        return isinstance(self.constant(node.operand if isinstance(node, ast.UnaryOp) else node), int)

    def keyword(self, call: Any, name: str) -> ast.expr | None:
        return next((it.value for it in getattr(call, "keywords", ()) if it.arg == name), None)

    def symbol(self, node: Any) -> str:
        operator = type(node.ops[0] if isinstance(node, ast.Compare) else getattr(node, "op", None))
        return SYMBOLS.get(operator) or UNARY_SYMBOLS.get(operator, "")

    def operands(self, node: Any) -> list[ast.expr]:
        return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]

    def matches(self, node: Any, call: Call) -> bool:
        if not isinstance(node, ast.Call) or not fnmatchcase(self.name(node.func), call.name):
            return False
        has_keyword = not call.keyword or self.keyword(node, call.keyword) is not None
        lacks_other = not call.without or self.keyword(node, call.without) is None
        return has_keyword and lacks_other and len(node.args) >= call.positional

    def _note(self, node: ast.AST, scope: ast.AST) -> None:
        if isinstance(node, ast.Call):
            self._called.add(node.func)
        elif isinstance(node, ast.arg):
            self._values.setdefault((scope, node.arg), [(node.lineno - 1, ast.Constant(None))])
        elif isinstance(node, ast.Assign):
            for name, value in [pair for target in node.targets for pair in _pairs(target, node.value)]:
                self._values.setdefault((scope, name.id), []).append((node.end_lineno or node.lineno, value))


def _pairs(target: ast.expr, value: ast.expr) -> Iterator[tuple[ast.Name, ast.expr]]:
    """`a, b = f()` gives `b` the value `f()[1]`."""
    if isinstance(target, ast.Name):
        yield target, value
    for position, item in enumerate(target.elts if isinstance(target, ast.Tuple) else ()):
        if isinstance(value, ast.Tuple) and position < len(value.elts):
            yield from _pairs(item, value.elts[position])
        else:
            yield from _pairs(item, ast.Subscript(value, ast.Constant(position), ast.Load()))


def changed_lines(tree: ast.Module, era: Era) -> list[tuple[int, str]]:
    """Returns the line and the behaviour's id wherever the source shows that a meaning has changed since the era."""
    source = Source(tree)
    candidates = [it for it in behaviours(era) if it.finds and _concerns(it, source)]
    return sorted(
        {
            (node.lineno, behaviour.id)
            for node in source.nodes()
            for behaviour in candidates
            if any(source.has_sign(node, sign) for sign in behaviour.finds)
        }
    )


def _concerns(behaviour: Behaviour, source: Source) -> bool:
    return behaviour.package == "python" or source.imports(behaviour.package)
