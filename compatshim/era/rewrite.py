"""Rewrites the syntax tree of old code, so that whatever has changed since its era goes through runtime.py."""

from __future__ import annotations

import ast
import sys
from typing import Any

from ..engine import state
from . import helpers, runtime
from .arithmetic import ArithmeticRewriter
from .edits import UNEDITED, Edits
from .idioms import idioms_in
from .nodes import (
    chosen_call,
    fill_positions,
    helper_call,
    helper_named,
    in_place_of,
    last_name,
    load,
    store,
    subscript_index,
)
from .plain_numbers import PlainNumbers, bound_names, is_text_or_container, own_nodes
from .rules import Watched

#: These compile a function from its bytecode, and could not follow our helpers.
_COMPILERS = {"jit", "njit", "vectorize", "guvectorize", "cfunc", "stencil", "jitclass", "register_jitable"}
_COMPILER_PACKAGES = {"numba", "triton"}
_TAKE_A_FUNCTION = {"partial", "map", "reduce", "starmap", "Lambda", "filter", "accumulate", "imap", "submit"}
_TAKE_A_FUNCTION |= {"apply_along_axis", "vectorize", "checkpoint", "vmap", "tree_map"}
#: No attribute of these modules, and no method of these types, holds a function that old code has stored there.
_STANDARD_MODULES = getattr(sys, "stdlib_module_names", ("os", "sys", "math", "time", "random", "re", "json"))
_BUILTIN_METHODS = {name for kind in (list, dict, set, str) for name in dir(kind)} | {"item", "size", "dim"}
_SEE_ALL_VARIABLES = {"locals", "vars", "dir"}
_Function = (ast.FunctionDef, ast.AsyncFunctionDef)


def rewrite(tree: Any, watched: Watched, edits: Edits = UNEDITED, *, is_whole_module: bool = True) -> Any:
    """Change the tree in place. A notebook's cell is not a whole module: other cells bind its names too."""
    kind = Rewriter if edits is UNEDITED else _EditedFileRewriter
    tree = kind(tree, watched, is_whole_module, edits).visit(tree)
    uses = fill_positions(tree, collecting=helpers.NAME)
    for use in uses:
        if use.lineno in edits.compared and use.attr not in ("mendable_error", "EraInDoubt"):
            use.value = in_place_of(use, ast.Attribute(use.value, "edited", ast.Load()))
    if uses and is_whole_module and isinstance(tree, ast.Module):
        _bind_the_helpers(tree)
    return tree


class Rewriter(ArithmeticRewriter):
    def __init__(self, tree: ast.AST, watched: Watched, is_whole_module: bool, edits: Edits) -> None:
        self.new_lines = edits.new - edits.compared
        nodes = list(ast.walk(tree))
        super().__init__(watched, PlainNumbers(nodes))
        if is_whole_module and "*" not in self.numbers.rebound:
            self.scope.plain = self.numbers.names_in(list(own_nodes(tree)))
        assignments = [(it, node.value) for node in nodes if isinstance(node, ast.Assign) for it in node.targets]
        #: Names and attributes that this module gives to a watched function, as in `self.resize = F.interpolate`.
        self._aliases = {last_name(target) for target, value in assignments if self._names_a_function(value)}
        self._aliases |= {
            it.asname or it.name for it in nodes if isinstance(it, ast.alias) and it.name in watched.functions
        }
        self._definitions = {node.name for node in nodes if isinstance(node, (*_Function, ast.ClassDef))}
        #: Called, these may be any function.
        self._variables_here = {it.id for it in nodes if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)}
        self._variables_here |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        self._libraries, own_imports = _imported_names(nodes)
        self._variables_here |= own_imports
        self._libraries -= self._variables_here
        self._slice_lists = {last_name(target) for target, value in assignments if _builds_slices(value)}
        self._compiled = _compiled_names(nodes)
        self.has_pandas = any(isinstance(it, ast.alias) and it.name == "pandas" for it in nodes)
        #: For an `x[a]` or `x.a` that is part of an idiom, the use that is made of its `x`.
        self._uses = {part: use for node in nodes for part, use in idioms_in(node, self.has_pandas)}

    # Scopes.

    def visit_FunctionDef(self, node: Any) -> ast.AST:
        if self._is_compiled(node):
            return node
        node.decorator_list = [self.visit(decorator) for decorator in node.decorator_list]
        self._visit_defaults(node.args)
        nodes = list(own_nodes(node))
        assignments = [it for it in nodes if isinstance(it, ast.Assign) and _is_text_or_list(it.value)]
        plain = self.numbers.names_in(nodes)
        with self.scope_with(
            plain=plain,
            texts=_only_given(assignments, nodes),
            is_hot=all(map(self._is_quick, nodes)),
            has_locals=not any(isinstance(it, ast.Name) and it.id in _SEE_ALL_VARIABLES for it in nodes),
        ):
            self._variables, outer = 0, self._variables
            node.body = self._visit_all(node.body)
            self._variables = outer
        if "generator_end" in self.watched.values and isinstance(node, ast.FunctionDef) and _may_stop_itself(nodes):
            _end_at_stop_iteration(node)
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        self._visit_defaults(node.args)
        with self.scope_with(plain=set(), texts=set(), has_locals=False):
            node.body = self.visit(node.body)
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        if self._is_compiled(node):
            return node
        node.bases = [self.used_as("partial_base", it) if last_name(it) == "partial" else it for it in node.bases]
        with self.scope_with(plain=set(), texts=set(), is_hot=False, has_locals=False):
            return self.generic_visit(node)

    def visit_ListComp(self, node: Any) -> ast.AST:
        targets = [name for it in node.generators for part in ast.walk(it.target) for name in bound_names(part)]
        counters = [self.numbers.counter(it.target, it.iter) for it in node.generators]
        counted = {counter.id for counter in counters if counter and targets.count(counter.id) == 1}
        first, node.generators[0].iter = node.generators[0].iter, ast.Constant(None)
        outer = self.scope
        with self.scope_with(has_locals=False):
            first = self.visit(first)
            plain, texts = outer.plain - set(targets) | counted, outer.texts - set(targets)
            with self.scope_with(plain=plain, texts=texts, is_hot=True):
                self.generic_visit(node)
        node.generators[0].iter = first
        return node

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    def visit_For(self, node: ast.AST) -> ast.AST:
        with self.scope_with(is_hot=True):
            return self.generic_visit(node)

    visit_While = visit_For

    def visit_Try(self, node: ast.Try) -> ast.AST:
        """Keep a broad handler from swallowing EraInDoubt."""
        self.generic_visit(node)
        broad = [position for position, handler in enumerate(node.handlers) if _swallows_everything(handler)]
        if self.watched.in_doubt and broad:
            node.handlers.insert(broad[0], ast.ExceptHandler(helper_named("EraInDoubt"), None, [ast.Raise(None, None)]))
        return node

    # What must stay as written.

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.value = node.value and self.visit(node.value)
        return node

    def visit_match_case(self, node: Any) -> ast.AST:
        node.guard, node.body = node.guard and self.visit(node.guard), self._visit_all(node.body)
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return node

    visit_Name = visit_Constant  # type: ignore[assignment]

    # Calls and look-ups.

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if self.numbers.converts(node):
            return self.conversion(node)
        function, name = node.func, last_name(node.func)
        if isinstance(function, ast.Name) and name in {"eval", "exec"} - self.numbers.rebound and not node.keywords:
            node.args = [
                ast.Starred(self.used_as(name, in_place_of(node, ast.Tuple(node.args, ast.Load()))), ast.Load())
            ]
            return node
        if self._shows_its_arguments(node):
            node.args = [self.used_as("format", argument) for argument in node.args]
        else:
            node.args = [self.visit(argument) for argument in node.args]
        node.keywords = [self.visit(keyword) for keyword in node.keywords]
        if name in _TAKE_A_FUNCTION and node.args and self._names_a_function(node.args[0]):
            node.args[0] = helper_call(runtime.callee, node.args[0])
        if isinstance(function, ast.Attribute):
            function.value = self.visit(function.value)
            is_inherited = isinstance(function.value, ast.Call) and last_name(function.value) == "super"
            if name in self.watched.calls and is_inherited:
                call = chosen_call(runtime.call_function, function, *node.args, keywords=node.keywords)
                return in_place_of(node, call)
            if name in self.watched.calls and not isinstance(function.value, ast.Constant):
                call = chosen_call(runtime.call_attribute, function.value, name, *node.args, keywords=node.keywords)
                return _on_the_methods_line(function, in_place_of(node, call))
            is_unknown = name in self._aliases or (not is_inherited and self._may_hold_a_function(function))
            if is_unknown:
                _on_the_methods_line(function, node)
        elif isinstance(function, ast.Name):
            if name == "getattr" and len(node.args) > 1 and getattr(node.args[1], "value", None) in self.watched.reads:
                return in_place_of(node, helper_call(runtime.read, *node.args))
            if name in self._aliases or self._is_watched(name):
                call = chosen_call(runtime.call_function, function, *node.args, keywords=node.keywords)
                return in_place_of(node, call)
            is_unknown = name in self._variables_here
        else:
            node.func, is_unknown = self.visit(function), True
        if is_unknown:
            node.func = in_place_of(function, helper_call(runtime.callee, node.func))
        return node

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.AST:
        node.value = self.used_as("format", node.value)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        node.value = self.used_as(self._uses[node], node.value) if node in self._uses else self.visit(node.value)
        if node.attr in self.watched.reads and isinstance(node.ctx, ast.Load):
            return in_place_of(node, helper_call(runtime.read, node.value, node.attr))
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        index = subscript_index(node)
        use = self._uses.get(node)
        if use and not (use == "chained_write" and self.numbers.is_plain(index, self.scope.plain)):
            node.value, node.slice = self.used_as(use, node.value), self.visit(node.slice)
            return node
        if not (_builds_slices(index) or (isinstance(index, ast.Name) and index.id in self._slice_lists)):
            return self.generic_visit(node)
        node.value = self.visit(node.value)
        if index is node.slice:
            node.slice = self.used_as("index", index)
        else:
            node.slice.value = self.used_as("index", index)  # type: ignore[attr-defined]
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Any:
        """`from torch import __version__` is a read too."""
        statements: list[ast.stmt] = [node]
        for alias in node.names:
            if alias.name in self.watched.reads and node.module and not node.level:
                arguments: list[Any] = [
                    ast.Constant(node.module),
                    *[ast.Constant(None)] * 2,
                    ast.Tuple([ast.Constant(alias.name)], ast.Load()),
                ]
                found = helper_call(runtime.read, ast.Call(load("__import__"), arguments, []), alias.name)
                statements.append(in_place_of(node, ast.Assign([store(alias.asname or alias.name)], found)))
        return statements

    def _visit_all(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return self.generic_visit(ast.Module(statements, [])).body  # type: ignore[attr-defined]

    def _visit_defaults(self, arguments: ast.arguments) -> None:
        arguments.defaults = [self.visit(default) for default in arguments.defaults]
        arguments.kw_defaults = [default and self.visit(default) for default in arguments.kw_defaults]

    def _names_a_function(self, node: ast.AST) -> bool:
        if isinstance(node, ast.IfExp):
            return self._names_a_function(node.body) or self._names_a_function(node.orelse)
        if isinstance(node, ast.Call):
            return last_name(node) == "getattr"
        return last_name(node) in self.watched.functions

    def _may_hold_a_function(self, attribute: ast.Attribute) -> bool:
        """Tell whether the attribute that is called may be a function that old code has stored, here or elsewhere."""
        if attribute.attr in self._definitions or attribute.attr in _BUILTIN_METHODS:
            return False
        root = attribute.value
        while isinstance(root, ast.Attribute):
            root = root.value
        return getattr(root, "id", None) not in self._libraries

    def _is_watched(self, name: str) -> bool:
        may_be_imported = name in self.numbers.rebound or "*" in self.numbers.rebound
        is_changed = name in self.watched.builtins or (name in self.watched.functions and may_be_imported)
        return is_changed and name not in self._definitions

    def _shows_its_arguments(self, call: ast.Call) -> bool:
        if isinstance(call.func, ast.Attribute):
            return call.func.attr == "format" and is_text_or_container(call.func.value)
        return last_name(call.func) in {"print", "str", "repr"} - self.numbers.rebound

    def _is_quick(self, node: ast.AST) -> bool:
        """A function that calls no method is most likely arithmetic for some loop, where our helpers would show."""
        if not isinstance(node, ast.Call):
            return True
        return isinstance(node.func, ast.Name) or self.numbers.converts(node)

    def _is_compiled(self, node: Any) -> bool:
        return node.name in self._compiled


class _EditedFileRewriter(Rewriter):
    def visit(self, node: Any) -> Any:
        """Leave the new lines as they are written. The block below a new `if` or `def` may be old."""
        has_block = isinstance(node, (ast.stmt, ast.excepthandler)) and hasattr(node, "body")
        is_new = getattr(node, "lineno", 0) in self.new_lines
        return node if is_new and not has_block and not hasattr(node, "cases") else super().visit(node)


def _bind_the_helpers(module: ast.Module) -> None:
    """Put `__era__ = __era__` after the docstring and the `__future__` imports."""
    start = 0 if ast.get_docstring(module, clean=False) is None else 1
    while getattr(module.body[start], "module", None) == "__future__":
        start += 1
    binding = ast.Assign([store(helpers.NAME)], load(helpers.NAME))
    first = module.body[start]
    binding.lineno = min(it.lineno for it in (first, *getattr(first, "decorator_list", ())))
    binding.col_offset = 0
    fill_positions(binding)
    module.body.insert(start, binding)


def _imported_names(nodes: list[ast.AST]) -> tuple[set[str], set[str]]:
    """Give the names that are imported from Python and from the libraries that we know, and all other imported ones."""
    known: set[str] = set()
    others: set[str] = set()
    for node in nodes:
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                path = alias.name if isinstance(node, ast.Import) else "." * node.level + (node.module or "")
                package = path.partition(".")[0]
                is_known = any(package in names for names in (_STANDARD_MODULES, _COMPILER_PACKAGES, state.packages))
                (known if is_known else others).update(bound_names(alias))
    return known, others


def _swallows_everything(handler: ast.ExceptHandler) -> bool:
    caught = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    last = handler.body[-1]
    passes_it_on = isinstance(last, ast.Raise) and last.exc is None
    return not passes_it_on and any(it is None or last_name(it) in ("Exception", "BaseException") for it in caught)


def _compiled_names(nodes: list[ast.AST]) -> set[str]:
    """The functions and classes that the module hands to Numba or Triton."""
    imports = [it.name for it in nodes if isinstance(it, ast.alias)]
    imports += [it.module or "" for it in nodes if isinstance(it, ast.ImportFrom)]
    if not any(name.partition(".")[0] in _COMPILER_PACKAGES or name == "njit" for name in imports):
        return set()
    names = set()
    for node in nodes:
        if any(last_name(decorator) in _COMPILERS for decorator in getattr(node, "decorator_list", ())):
            names.add(node.name)  # type: ignore[attr-defined]
        elif isinstance(node, ast.Call) and last_name(node) in _COMPILERS:
            names.update(map(last_name, node.args))
    return names


def _is_text_or_list(node: ast.expr) -> bool:
    is_none = isinstance(node, ast.Constant) and node.value is None
    return not is_none and (is_text_or_container(node) or isinstance(node, (ast.List, ast.ListComp)))


def _only_given(assignments: list[ast.Assign], nodes: list[ast.AST]) -> set[str]:
    """The names that nothing binds but these assignments, and `+=`."""
    targets = {target for assignment in assignments for target in assignment.targets}
    extended = {node.target for node in nodes if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add)}
    others = {name for node in nodes if node not in targets and node not in extended for name in bound_names(node)}
    return {target.id for target in targets if isinstance(target, ast.Name)} - others


def _builds_slices(node: ast.AST) -> bool:
    """Whether the expression may be a list with slices in it."""
    if not isinstance(node, (ast.List, ast.ListComp, ast.BinOp)):
        return False
    return any(isinstance(part, ast.Name) and part.id in ("slice", "Ellipsis") for part in ast.walk(node))


def _may_stop_itself(nodes: list[ast.AST]) -> bool:
    is_generator = any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in nodes)
    return is_generator and any(last_name(node) in ("StopIteration", "next", "__next__") for node in nodes)


def _end_at_stop_iteration(function: ast.FunctionDef) -> None:
    start = 0 if ast.get_docstring(function) is None else 1
    body = function.body[start:]
    caught = helper_call(runtime.value, "generator_end", ast.Tuple([], ast.Load()))
    handler = ast.ExceptHandler(caught, None, [ast.Return(None)])
    function.body[start:] = [in_place_of(body[0], ast.Try(body, [handler], [], []))]


def _on_the_methods_line(method: ast.Attribute, call: ast.Call) -> ast.Call:
    """In a chain of calls over several lines, Python reports a method on the line of its name."""
    if sys.version_info >= (3, 10) and method.end_lineno and method.end_lineno != method.lineno:
        call.lineno, call.col_offset = method.end_lineno, max((method.end_col_offset or 0) - len(method.attr), 0)
    return call
