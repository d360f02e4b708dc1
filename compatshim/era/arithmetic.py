"""The part of the rewriter that deals with operators, and keeps arithmetic on Python's own numbers fast.

`a / b` becomes `operate("/", a, b)()`, which takes several times as long as dividing two floats. So an expression that
can only hold plain numbers stays as written, and one in a loop is compiled twice, behind a check of its operands:

    (a / b + 1) if <a and b are int or float> else operate("+", operate("/", a, b)(), 1)()
"""

from __future__ import annotations

import ast
import copy
from contextlib import contextmanager
from typing import Any, Iterator

from . import runtime
from .nodes import chosen_call, duplicate, helper_call, in_place_of, last_name, load, store, subscript_index
from .plain_numbers import PlainNumbers, is_text_or_container
from .rules import Watched

SYMBOLS: dict[Any, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
UNARY_SYMBOLS: dict[Any, str] = {ast.Invert: "~"}
_WITHOUT_EFFECTS = {"len", "int", "byte", "eq", "ne", "lt", "le", "gt", "ge", "isnan", "isinf", "size"}
_PLAIN_TYPES = ("float", "int", "bool")
_STORED = "__era_stored__"
_LOOK_UPS = (ast.Attribute, ast.Subscript)


class Surroundings:
    """What is known at a place in the module.

    plain        the names that hold plain numbers
    texts        the names that are given a string or a container somewhere
    is_hot       whether the code may run often enough for a check to pay
    has_locals   whether the rewriter may keep a value in a variable of its own
    """

    def __init__(self) -> None:
        self.plain: set[str] = set()
        self.texts: set[str] = set()
        self.is_hot = self.has_locals = False


class ArithmeticRewriter(ast.NodeTransformer):
    def __init__(self, watched: Watched, numbers: PlainNumbers) -> None:
        self.watched, self.numbers = watched, numbers
        self.scope = Surroundings()
        self._variables = 0
        self.has_pandas = False

    @contextmanager
    def scope_with(self, **changes: Any) -> Iterator[None]:
        outer, self.scope = self.scope, copy.copy(self.scope)
        vars(self.scope).update(changes)
        try:
            yield
        finally:
            self.scope = outer

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        symbol = SYMBOLS.get(type(node.op), "") + ("=" if hasattr(node, "is_in_place") else "")
        if symbol == "%" and isinstance(node.left, ast.Constant) and isinstance(node.left.value, str):
            node.right = self.used_as("format", node.right)
            return node
        return self._operation(node, symbol, [node.left, node.right])

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        operands = [node.left, *node.comparators]
        if len(node.ops) == 1:
            return self._operation(node, SYMBOLS.get(type(node.ops[0]), ""), operands)
        links = zip(node.ops, operands, node.comparators)
        if any(self._needs_rewriting(node, SYMBOLS.get(type(op), ""), pair) for op, *pair in links):
            return self._chain(node)
        return self.generic_visit(node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        return self._operation(node, UNARY_SYMBOLS.get(type(node.op), ""), [node.operand])

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        """`a[f()] /= b` becomes `t = f(); a[t] = operate("/=", a[t], b)(); del t`."""
        operation = in_place_of(node, ast.BinOp(node.target, node.op, node.value))
        if not self._needs_rewriting(operation, SYMBOLS.get(type(node.op), "") + "=", [node.target, node.value]):
            return self.generic_visit(node)
        before: list[ast.Assign] = []
        target = node.target
        if not isinstance(target, ast.Name):
            self._evaluate_parts_first(target, before)
        operation.left = duplicate(target)
        operation.left.ctx = ast.Load()
        operation.is_in_place = True  # type: ignore[attr-defined]
        statements: list[ast.stmt] = [*before, *self.visit_Assign(in_place_of(node, ast.Assign([target], operation)))]
        if before:
            statements.append(ast.Delete([ast.Name(it.targets[0].id, ast.Del()) for it in before]))  # type: ignore[attr-defined]
        return [in_place_of(node, statement) for statement in statements]

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        """`x[i] = y` gets an `except` for the refusals that a rule knows, which costs nothing until one comes."""
        target = node.targets[0]
        is_plain_store = len(node.targets) == 1 and isinstance(target, ast.Subscript) and _can_be_repeated(target)
        self.generic_visit(node)
        if not (self.watched.stores and is_plain_store) or (is_text_or_container(node.value) and not self.has_pandas):
            return [node]
        target, before, after = node.targets[0], [], []
        if not isinstance(node.value, (ast.Name, ast.Constant)):
            before, after = [ast.Assign([store(_STORED)], node.value)], [ast.Delete([ast.Name(_STORED, ast.Del())])]
            node.value = in_place_of(target, load(_STORED))
        is_mended = duplicate(target)
        is_mended.value = helper_call(runtime.Destination, is_mended.value, duplicate(node.value))
        is_mended.ctx = ast.Load()
        again = ast.If(ast.UnaryOp(ast.Not(), is_mended), [ast.Raise(None, None)], [])
        attempt = ast.Try([node], [ast.ExceptHandler(helper_call(runtime.mendable_error), None, [again])], [], [])
        return [in_place_of(target, statement) for statement in (*before, attempt, *after)]

    def conversion(self, node: ast.Call) -> ast.AST:
        """For `float(x)` and `math.sqrt(x)`."""
        if "number" in self.watched.values and not node.keywords and (checked := self._checked(node, node.args)):
            return checked
        node.args = [self.used_as("number", argument) for argument in node.args]
        node.keywords = [self.visit(keyword) for keyword in node.keywords]
        return node

    def used_as(self, use: str, node: ast.expr) -> ast.expr:
        is_settled = self.numbers.is_plain(node, self.scope.plain) or is_text_or_container(node)
        if use not in self.watched.values or is_settled or isinstance(node, ast.Starred):
            return self.visit(node)
        return in_place_of(node, helper_call(runtime.value, use, self.visit(node)))

    def new_variable(self) -> str:
        self._variables += 1
        return f"__era_{self._variables}__"

    def _operation(self, node: ast.expr, symbol: str, operands: list[ast.expr]) -> ast.AST:
        if not self._needs_rewriting(node, symbol, operands):
            return self.generic_visit(node)
        return self._checked(node, [node]) or in_place_of(
            node, chosen_call(runtime.operate, symbol, *map(self.visit, operands))
        )

    def _chain(self, node: ast.Compare) -> ast.AST:
        """`a < f() < b` becomes `a < (t := f()) and t < b`."""
        to_hold = [it for it in node.comparators[:-1] if not isinstance(it, (ast.Name, ast.Constant))]
        if to_hold and not self.scope.has_locals:
            return self.generic_visit(node)
        held = {operand: self.new_variable() for operand in to_hold}
        links: list[ast.expr] = []
        left = node.left
        for operator, operand in zip(node.ops, node.comparators):
            right = in_place_of(operand, ast.NamedExpr(store(held[operand]), operand)) if operand in held else operand
            links.append(in_place_of(node, ast.Compare(left, [operator], [right])))
            left = in_place_of(operand, load(held[operand])) if operand in held else duplicate(operand)
        whole = self.visit(in_place_of(node, ast.BoolOp(ast.And(), links)))
        return in_place_of(node, _then_forget(whole, list(held.values())))

    def _needs_rewriting(self, node: ast.expr, symbol: str, operands: list[ast.expr]) -> bool:
        if symbol not in self.watched.operators or self.numbers.is_plain(node, self.scope.plain):
            return False
        return not any(is_text_or_container(it) or getattr(it, "id", None) in self.scope.texts for it in operands)

    def _checked(self, node: ast.expr, parts: list[ast.expr]) -> ast.AST | None:
        """The expression twice, behind a check of its operands; None where that cannot be done or would not pay."""
        if not self.scope.is_hot or self.numbers.rebound.intersection(_PLAIN_TYPES):
            return None
        leaves = [leaf for part in parts for leaf in self._unknown_operands(part)]
        look_ups = [leaf for leaf in leaves if not isinstance(leaf, ast.Name)]
        if not leaves or (look_ups and not (self.scope.has_locals and self._can_go_first(look_ups, node))):
            return None
        variables_before = self._variables
        held = {leaf: self.new_variable() for leaf in look_ups}
        names = list(dict.fromkeys(held.get(leaf) or leaf.id for leaf in leaves))  # type: ignore[attr-defined]
        may_be_text = isinstance(node, ast.Compare) and "str" not in self.numbers.rebound
        types = (*_PLAIN_TYPES, "str") if may_be_text else _PLAIN_TYPES
        test = _all_plain(names, {name: self.visit(leaf) for leaf, name in held.items()}, types)
        node = _Replacer({leaf: in_place_of(leaf, load(name)) for leaf, name in held.items()}).visit(node)
        with self.scope_with(is_hot=False):
            general = self.visit(duplicate(node))
            with self.scope_with(plain=self.scope.plain | set(names)):
                fast = self.visit(node)
        self._variables = variables_before
        return in_place_of(node, ast.IfExp(test, fast, _then_forget(general, list(held.values()))))

    def _unknown_operands(self, node: ast.expr) -> Iterator[ast.expr]:
        operands = self.numbers.operands(node)
        if isinstance(node, ast.Call) and self.numbers.converts(node) and all(map(self._is_simple, node.args)):
            operands = node.args
        if operands is not None:
            for operand in operands:
                yield from self._unknown_operands(operand)
        elif not self.numbers.is_plain(node, self.scope.plain):
            yield node

    def _is_simple(self, node: ast.expr) -> bool:
        return all(isinstance(leaf, ast.Name) for leaf in self._unknown_operands(node))

    def _can_go_first(self, leaves: list[ast.expr], whole: ast.expr) -> bool:
        """Whether evaluating these operands before any operator changes nothing."""
        if any(isinstance(leaf, ast.Starred) for leaf in leaves):
            return False
        calls = [it for it in ast.walk(whole) if isinstance(it, ast.Call) and self.numbers.operands(it) is None]
        chains = [it for it in ast.walk(whole) if isinstance(it, ast.Compare) and len(it.ops) > 1]
        direct = self.numbers.operands(whole) or []
        if chains:
            return False
        if not calls and all(isinstance(leaf, _LOOK_UPS) for leaf in leaves):
            return True
        return all(it in leaves or isinstance(it, ast.Constant) or self._is_local(it) for it in direct) and bool(direct)

    def _is_local(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and node.id not in self.numbers.shared

    def _evaluate_parts_first(self, node: ast.AST, before: list[ast.Assign]) -> None:
        """Leaves only names and constants in a target, so that it can be written twice."""

        def held(part: Any) -> Any:
            if not isinstance(part, ast.AST) or isinstance(part, (ast.Name, ast.Constant, ast.expr_context)):
                return part
            if not isinstance(part, ast.expr) or isinstance(part, (ast.Slice, ast.Tuple, ast.Starred)):
                self._evaluate_parts_first(part, before)
                return part
            value = self.visit(part)
            before.append(ast.Assign([store(name := self.new_variable())], value))
            return in_place_of(part, load(name))

        for field, part in ast.iter_fields(node):
            setattr(node, field, [held(item) for item in part] if isinstance(part, list) else held(part))


def _can_be_repeated(target: ast.Subscript) -> bool:
    parts = [it for it in ast.walk(target) if isinstance(it, (ast.Call, ast.NamedExpr, ast.Yield, ast.Await))]
    has_effects = any(not isinstance(it, ast.Call) or last_name(it) not in _WITHOUT_EFFECTS for it in parts)
    return not has_effects and not is_text_or_container(subscript_index(target))


class _Replacer(ast.NodeTransformer):
    def __init__(self, replacements: dict[Any, Any]) -> None:
        self.replacements = replacements

    def visit(self, node: ast.AST) -> Any:
        return self.replacements.get(node) or self.generic_visit(node)


def _all_plain(names: list[str], held: dict[str, ast.expr], types: tuple[str, ...]) -> ast.expr:
    """Every held value is assigned before any check can end the test."""
    assignments = [ast.NamedExpr(store(name), value) for name, value in held.items()]
    last = assignments.pop() if assignments else None
    tests: list[ast.expr] = [
        ast.BoolOp(ast.Or(), [_is(it, ast.Constant(None)), ast.Constant(True)]) for it in assignments
    ]
    if last is not None:
        tests.append(_is_plain(last.target.id, last, types))
    tests += [_is_plain(name, load(name), types) for name in names if last is None or name != last.target.id]
    return tests[0] if len(tests) == 1 else ast.BoolOp(ast.And(), tests)


def _is_plain(name: str, first_use: ast.expr, types: tuple[str, ...]) -> ast.expr:
    uses = first_use, *(load(name) for _ in types[1:])
    kinds = [_is(ast.Attribute(use, "__class__", ast.Load()), load(kind)) for use, kind in zip(uses, types)]
    return ast.BoolOp(ast.Or(), kinds)


def _is(left: ast.expr, right: ast.expr) -> ast.expr:
    return ast.Compare(left, [ast.Is()], [right])


def _then_forget(node: ast.expr, names: list[str]) -> ast.expr:
    """`(node, t := None)[0]`, so that our variables keep no tensor alive."""
    if not names:
        return node
    first: Any = ast.parse("_[0]", mode="eval").body
    for part in ast.walk(first):
        ast.copy_location(part, node)
    first.value = ast.Tuple([node, *(ast.NamedExpr(store(name), ast.Constant(None)) for name in names)], ast.Load())
    return first
