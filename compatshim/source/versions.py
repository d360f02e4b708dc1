"""Evaluates a project's version checks against the installed releases, without running its code."""

from __future__ import annotations

import ast
import builtins
import copy
from typing import Any, Callable

from .model import Check, Name

_BUILTINS = {"bool", "float", "int", "len", "list", "map", "str", "tuple"}
_METHODS = {"endswith", "join", "partition", "replace", "rsplit", "split", "startswith", "strip"}
_FIELDS = {"base_version", "major", "micro", "minor", "release", "version"}
_VERSIONS = {"__version__", "version_info"}
_PARSERS = {"LooseVersion", "NumpyVersion", "StrictVersion", "TorchVersion", "Version", "parse_version"}
_PLAIN = (ast.BoolOp, ast.Compare, ast.Constant, ast.List, ast.Slice, ast.Subscript, ast.Tuple, ast.UnaryOp)
_PARTS = (ast.boolop, ast.cmpop, ast.expr_context, ast.unaryop, ast.comprehension, getattr(ast, "Index", ast.Slice))
#: Stands for a part of an `and` or `or` that has nothing to do with versions.
_UNKNOWN = "<unknown>"
_MOST_NODES = 200


class _NotOnlyVersions(Exception):
    pass


class Translator:
    """Turns an expression into one in which each name is a version, a parser of versions or a harmless builtin."""

    def __init__(self, meaning: Callable[[Any], Name | None], value_of: Callable[[str], Check | None]) -> None:
        self.meaning, self.value_of = meaning, value_of
        self.names: dict[str, Name] = {}
        self.loop_variables: set[str] = set()
        self.nodes = 0

    def check(self, test: ast.expr, is_unrelated: Callable[[ast.expr], bool]) -> Check | None:
        try:
            expression = self._condition(test, is_unrelated)
        except _NotOnlyVersions:
            return None
        about = next((name for name in self.names.values() if _is_version(name)), None)
        return None if about is None else Check(expression, tuple(self.names.items()), about.dotted())

    def _condition(self, node: ast.expr, is_unrelated: Callable[[ast.expr], bool]) -> ast.expr:
        if isinstance(node, ast.BoolOp):
            return ast.BoolOp(node.op, [self._condition(value, is_unrelated) for value in node.values])
        try:
            return self._translate(node)
        except _NotOnlyVersions:
            if is_unrelated(node):
                return ast.Name(_UNKNOWN, ast.Load())
            raise

    def _translate(self, node: Any) -> Any:
        self.nodes += 1
        if self.nodes > _MOST_NODES:
            raise _NotOnlyVersions
        if isinstance(node, list):
            return list(map(self._translate, node))
        if not isinstance(node, ast.AST):
            return node
        if (name := self.meaning(node)) and (_is_version(name) or _is_parser(name)):
            self.names[name.dotted()] = name
            return ast.Name(name.dotted(), ast.Load())
        if isinstance(node, ast.Name):
            return self._variable(node)
        if isinstance(node, (ast.ListComp, ast.GeneratorExp)):
            self.loop_variables.update(getattr(loop.target, "id", "") for loop in node.generators)
        elif isinstance(node, ast.Attribute):
            if node.attr not in _METHODS | _FIELDS:
                raise _NotOnlyVersions
        elif not isinstance(node, (ast.Call, *_PLAIN, *_PARTS)):
            raise _NotOnlyVersions
        return type(node)(**{field: self._translate(value) for field, value in ast.iter_fields(node)})

    def _variable(self, node: ast.Name) -> ast.expr:
        if node.id in _BUILTINS or node.id in self.loop_variables:
            return ast.Name(node.id, node.ctx)
        earlier = self.value_of(node.id)
        if earlier is None:
            raise _NotOnlyVersions
        self.nodes += sum(1 for _ in ast.walk(earlier.expression)) // 2
        self.names.update(earlier.names)
        return earlier.expression


def _is_version(name: Name) -> bool:
    return name.dotted().rpartition(".")[2] in _VERSIONS or name.dotted() == "sys.version"


def _is_parser(name: Name) -> bool:
    return name.dotted().rpartition(".")[2] in _PARSERS or name.dotted().endswith("packaging.version.parse")


def evaluate(expression: ast.expr, values: dict[str, Any]) -> bool | None:
    """None if it depends on more than versions. Raises what the project's own line would."""
    if isinstance(expression, ast.BoolOp):
        decisive, is_known = isinstance(expression.op, ast.Or), True
        for operand in expression.values:
            result = evaluate(operand, values)
            if result is decisive:
                return decisive
            is_known = is_known and result is not None
        return not decisive if is_known else None
    if any(getattr(node, "id", "") == _UNKNOWN for node in ast.walk(expression)):
        return None
    code = compile(ast.fix_missing_locations(ast.Expression(copy.deepcopy(expression))), "<check>", "eval")
    return bool(eval(code, {**values, "__builtins__": {name: getattr(builtins, name) for name in _BUILTINS}}))
