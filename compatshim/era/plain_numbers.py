"""Tells which expressions can only be a Python int or float. They mean the same in every era, and stay as written."""

from __future__ import annotations

import ast
from typing import AbstractSet, Iterator

SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_TEXT_AND_CONTAINERS = (ast.JoinedStr, ast.Dict, ast.Set, ast.DictComp, ast.SetComp)

_ALWAYS_NUMBERS = {"len", "int", "float", "ord"}
_NUMBERS_FROM_NUMBERS = {"abs", "min", "max", "round", "pow"}
_NOT_ONE_NUMBER = {"prod", "sumprod", "modf", "frexp", "fsum", "dist", "factorial"}


def is_text_or_container(node: ast.AST) -> bool:
    """Whether an operator with this operand is surely not arithmetic."""
    if isinstance(node, ast.Constant):
        return not isinstance(node.value, (int, float, complex))
    if isinstance(node, ast.BinOp):
        return is_text_or_container(node.left) or is_text_or_container(node.right)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return isinstance(node.func.value, ast.Constant)  # "...".format() and "".join()
    return isinstance(node, _TEXT_AND_CONTAINERS)


def bound_names(node: ast.AST) -> list[str]:
    """The names that this one node binds."""
    if isinstance(node, ast.Name):
        return [] if isinstance(node.ctx, ast.Load) else [node.id]
    if isinstance(node, ast.arg):
        return [node.arg]
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    if isinstance(node, (ast.Global, ast.Nonlocal)):
        return node.names
    name = getattr(node, "name", None) or getattr(node, "rest", None)  # def, class, except and match
    return [name] if isinstance(name, str) else []


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a scope, without the insides of the functions, classes and comprehensions in it."""
    waiting = list(ast.iter_child_nodes(scope))
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, (*SCOPES, *COMPREHENSIONS)):
            waiting += ast.iter_child_nodes(node)


class PlainNumbers:
    """What can be told about the numbers of one module."""

    def __init__(self, nodes: list[ast.AST]) -> None:
        bound = [name for node in nodes for name in bound_names(node)]
        self.rebound = set(bound)
        if "*" in self.rebound:
            self.rebound |= _NUMBERS_FROM_NUMBERS
        imported = [alias for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        self._has_math = sum(alias.name == "math" for alias in imported) == bound.count("math")
        from_math = [
            it for node in nodes if isinstance(node, ast.ImportFrom) and node.module == "math" for it in node.names
        ]
        self._converters = {"int", "float", "complex"} - self.rebound
        self._converters |= {
            it.name for it in from_math if bound.count(it.name) == 1 and not it.asname
        } - _NOT_ONE_NUMBER
        # Another scope may bind these.
        self.shared = {name for node in nodes if isinstance(node, (ast.Global, ast.Nonlocal)) for name in node.names}
        self.shared |= {node.target.id for node in nodes if isinstance(node, ast.NamedExpr)}

    def converts(self, call: ast.Call) -> bool:
        """Whether the call turns its arguments into Python numbers, as `float` and `math.sqrt` do."""
        function = call.func
        if isinstance(function, ast.Attribute):
            is_math = isinstance(function.value, ast.Name) and function.value.id == "math"
            return is_math and self._has_math and function.attr not in _NOT_ONE_NUMBER
        return isinstance(function, ast.Name) and function.id in self._converters

    def operands(self, node: ast.AST) -> list[ast.expr] | None:
        """The parts that decide whether the node is a plain number; None if it has none that do."""
        if isinstance(node, ast.Constant):
            return [] if isinstance(node.value, (int, float, complex)) else None
        if isinstance(node, ast.BinOp):
            return [node.left, node.right]
        if isinstance(node, ast.UnaryOp):
            return [node.operand]
        if isinstance(node, ast.Compare):
            return [node.left, *node.comparators]
        if isinstance(node, ast.Call):
            if self._builtin(node) in _ALWAYS_NUMBERS or self.converts(node):
                return []
            if self._builtin(node) in _NUMBERS_FROM_NUMBERS and not node.keywords:
                return node.args
        return None

    def is_plain(self, node: ast.AST, names: AbstractSet[str]) -> bool:
        if isinstance(node, ast.Name):
            return node.id in names
        operands = [node.body, node.orelse] if isinstance(node, ast.IfExp) else self.operands(node)
        return operands is not None and all(self.is_plain(operand, names) for operand in operands)

    def counter(self, target: ast.expr, source: ast.expr) -> ast.Name | None:
        """The name that counts in `for i in range(...)` or `for i, x in enumerate(...)`."""
        if self._builtin(source) == "enumerate" and isinstance(target, ast.Tuple) and target.elts:
            target = target.elts[0]
        elif self._builtin(source) != "range":
            return None
        return target if isinstance(target, ast.Name) else None

    def names_in(self, nodes: list[ast.AST]) -> set[str]:
        """The names of a scope, given its own nodes, that are only ever bound to plain numbers."""
        values: dict[ast.AST, ast.expr] = {}
        for node in nodes:
            values.update(self._assignments(node))
        bindings = [(name, values.get(node)) for node in nodes for name in bound_names(node)]
        names = {name for name, _ in bindings} - self.shared
        while True:
            others = {name for name, value in bindings if value is None or not self.is_plain(value, names)}
            if not names & others:
                return names
            names -= others

    def _assignments(self, node: ast.AST) -> Iterator[tuple[ast.AST, ast.expr]]:
        if isinstance(node, ast.Assign):
            for target in node.targets:
                yield target, node.value
                if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                    yield from zip(target.elts, node.value.elts) if _pair_up(target, node.value) else ()
        elif isinstance(node, (ast.AugAssign, ast.AnnAssign)) and node.value is not None:
            yield node.target, node.value
        elif isinstance(node, ast.For) and (counter := self.counter(node.target, node.iter)):
            yield counter, ast.Constant(0)

    def _builtin(self, node: ast.AST) -> str:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id not in self.rebound:
            return node.func.id
        return ""


def _pair_up(targets: ast.Tuple, values: ast.Tuple) -> bool:
    return not any(isinstance(item, ast.Starred) for item in (*targets.elts, *values.elts))
