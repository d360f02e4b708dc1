"""Resolves the names in syntax trees, and lists the uses of the packages that a project imports."""

from __future__ import annotations

import ast
from typing import Any, Callable, Iterable

from . import guards, syntax, versions
from .model import Check, Gate, Guard, Name, Question, Use
from .scopes import UNKNOWN, Binding, Class, Scope


class UseFinder:
    """For one file. A notebook's cells are read one after another, and share their names."""

    def __init__(self, is_watched: Callable[[str], bool]) -> None:
        self.is_watched = is_watched
        #: Those that are not watched, with their lines. Relative ones start with dots; "a:b" is `from a import b`.
        self.own_imports: list[tuple[int, str, tuple[Guard, ...]]] = []
        #: The lines of those that stand in a function.
        self.late_imports: set[int] = set()
        self.postponed_annotations = False
        #: The dotted names that the code sets itself, as in `np.float = float`.
        self.assigned: set[str] = set()
        #: What each occurrence of a variable stands for, where that is something imported.
        self.resolved: dict[ast.Name, Name] = {}
        self.packages: set[str] = set()
        self.scope = Scope()
        self.guards: tuple[Guard, ...] = ()
        self.in_branch = self.in_function = False
        #: Only the running program knows whether this branch is taken.
        self.in_open_branch = False
        self.found: list[Use | Gate] = []
        self.functions: list[tuple[Any, Scope, tuple[Guard, ...], list[Use | Gate]]] = []

    def read(self, tree: ast.Module) -> list[Use | Gate]:
        """The list is complete after `finish`."""
        self.found = []
        self.block(tree.body)
        return self.found

    def finish(self) -> None:
        """Function bodies come last, because they may use names that are bound below them."""
        while self.functions:
            function, self.scope, self.guards, self.found = self.functions.pop(0)
            self.in_function = True
            if isinstance(function, ast.Lambda):
                self.visit(function.body)
            else:
                self.block(function.body)

    def dotted(self, node: Any) -> str:
        """Returns the full name of an expression that has been read, such as torch.load for `th.load`.

        A variable of the program's own keeps its name, and `?` stands for what is no name.
        """
        if isinstance(node, ast.Attribute):
            return f"{self.dotted(node.value)}.{node.attr}"
        if not isinstance(node, ast.Name):
            return "?"
        return self.resolved[node].dotted() if node in self.resolved else node.id

    def block(self, statements: list[ast.stmt], guard: Guard | None = None) -> None:
        outer = self.guards
        if guard:
            self.guards += (guard,)
        for statement in statements:
            self.visit(statement)  # An early return under a check adds a guard for the rest of the block.
        self.guards = outer

    def visit(self, *nodes: Any) -> None:
        # A loop, not recursion: it is faster, and a long sum is a very deep tree.
        pending = list(nodes[::-1])
        while pending:
            node = pending.pop()
            kind = type(node)
            if kind in _VISITORS:
                _VISITORS[kind](self, node)
            elif kind is list:
                pending += node[::-1]
            elif kind is not ast.Constant:
                for field in getattr(kind, "_fields", ())[::-1]:
                    pending.append(getattr(node, field, None))

    def visit_under(self, guard: Guard | None, *nodes: Any) -> None:
        self.block(list(nodes), guard)

    def meaning(self, node: Any) -> tuple[Binding, Name | None]:
        """The binding at the root of an attribute chain, and the name that the whole chain spells."""
        attributes = []
        while type(node) is ast.Attribute:
            attributes.append(node.attr)
            node = node.value
        if type(node) is not ast.Name:
            return UNKNOWN, None
        root = self.scope.look_up(node.id)
        if root.name:
            self.resolved[node] = root.name
        return root, root.name and root.name.extended(*attributes[::-1])

    def condition(self, test: ast.expr) -> Guard | None:
        """The guard for code that runs if the test is true."""
        guard = self.suggested_by(test)
        return guard._replace(check=self.evaluable(test)) if guard and guard == guards.VERSION_CHECK else guard

    def suggested_by(self, test: ast.expr) -> Guard | None:
        def flag(identifier: str) -> Guard | None:
            binding = self.scope.look_up(identifier)
            return None if binding.name else binding.guard

        return guards.condition(test, lambda node: self.meaning(node)[1] is not None, flag)

    def evaluable(self, test: ast.expr) -> Check | None:
        translator = versions.Translator(lambda node: self.meaning(node)[1], lambda it: self.scope.look_up(it).value)
        return translator.check(test, is_unrelated=lambda part: self.suggested_by(part) is None)

    def gate(self, node: Any, guard: Guard | None, fatal_if: bool | None = None) -> None:
        if guard and guard.check:
            self.found.append(Gate(node.lineno, guard.check, fatal_if, self.guards))

    def add(self, node: Any, question: Question, root: Binding = UNKNOWN) -> None:
        if guards.TYPE_CHECKING not in self.guards:
            around = (*self.guards, root.guard) if root.guard else self.guards
            self.found.append(
                Use(node.lineno, node.col_offset, question, around, root.name, self.in_function, self.in_open_branch)
            )

    def bind(self, identifier: str, binding: Binding = UNKNOWN) -> None:
        check = next((guard for guard in self.guards if guard.catches is None), None)
        self.scope.bind(identifier, binding, self.in_branch, check and Guard(check.kind))

    def watched(self, module: str) -> Name | None:
        if not module or not self.is_watched(module):
            return None
        self.packages.add(module.partition(".")[0])
        return Name(module)

    def on_assert(self, node: ast.Assert) -> None:
        self.gate(node, self.condition(node.test), fatal_if=False)
        self.visit(node.test, node.msg)

    def on_import(self, node: ast.Import) -> None:
        if self.in_function:
            self.late_imports.add(node.lineno)
        for alias in node.names:
            package = alias.name.partition(".")[0]
            if name := self.watched(alias.name):
                self.add(node, Question(name, is_import=True))
            else:
                self.own_imports.append((node.lineno, alias.name, self.guards))
            self.bind(alias.asname or package, Binding(name if alias.asname else self.watched(package)))

    def on_import_from(self, node: ast.ImportFrom) -> None:
        if self.in_function:
            self.late_imports.add(node.lineno)
        module = None if node.level else self.watched(node.module or "")
        for alias in node.names:
            self.postponed_annotations |= (node.module, alias.name) == ("__future__", "annotations")
            name = module if module is None or alias.name == "*" else module.extended(alias.name)
            if name:
                self.add(node, Question(name, is_import=True))
            else:
                self.own_imports.append(
                    (node.lineno, f"{'.' * node.level}{node.module or ''}:{alias.name}", self.guards)
                )
            self.bind(alias.asname or alias.name, Binding(name))

    def on_name(self, node: ast.Name) -> None:
        if type(node.ctx) is ast.Store:
            self.bind(node.id)
        else:
            self.meaning(node)

    def on_attribute(self, node: ast.Attribute) -> None:
        root, name = self.meaning(node)
        if name is None:
            inner: ast.expr = node
            while isinstance(inner, ast.Attribute):
                inner = inner.value
            if type(inner) is not ast.Name:
                self.visit(inner)
        elif type(node.ctx) is ast.Load:
            self.add(node, Question(name), root)
        else:
            self.assigned.add(name.dotted())
            self.visit(node.value)

    def on_call(self, node: ast.Call) -> None:
        function: Any = node.func
        root, name = self.meaning(function)
        if name:
            self.add(node, Question(name, syntax.arguments(node)), root)
        elif (within := self.scope.within) and syntax.is_super_init(function, within.identifier):
            arguments = syntax.arguments(node)
            arguments = arguments._replace(positional=arguments.positional + 1)
            self.add(node, Question(within.base.extended("__init__"), arguments), Binding(within.base))
        else:
            self.visit(function)
        if node.args and type(function) in (ast.Name, ast.Attribute):
            self.on_name_in_a_string(node, getattr(function, "id", None) or function.attr)
        self.visit(node.args, node.keywords)

    def on_name_in_a_string(self, node: ast.Call, called: str) -> None:
        if called == "import_module" and (module := self.watched(syntax.string(node.args[0]))):
            self.add(node, Question(module, is_import=True))
        elif called in ("getattr", "setattr") and len(node.args) > 1 and (attribute := syntax.string(node.args[1])):
            root, owner = self.meaning(node.args[0])
            if owner and called == "setattr":
                self.assigned.add(owner.extended(attribute).dotted())
            elif owner and len(node.args) == 2:
                self.add(node, Question(owner.extended(attribute)), root)

    def on_assign(self, node: ast.Assign | ast.AnnAssign) -> None:
        targets: list[Any] = node.targets if isinstance(node, ast.Assign) else [node.target]
        if isinstance(node, ast.AnnAssign) and (self.scope.parent is None or self.scope.is_class):
            self.annotations([node.annotation])
        value = node.value
        if value is None:
            return
        self.visit(value)
        for target in targets:
            if type(target) is ast.Name:
                self.assign(target.id, value)
                continue
            self.visit(target)
            if isinstance(target, ast.Tuple) and syntax.may_be_a_check(value) and self.suggested_by(value):
                for index, item in enumerate(target.elts):
                    if isinstance(item, ast.Name):
                        self.assign(item.id, syntax.item_of(value, index))
            elif isinstance(target, ast.Subscript) and getattr(target.value, "attr", "") == "modules":
                self.assigned.update(filter(None, map(syntax.string, ast.walk(target.slice))))

    def assign(self, identifier: str, value: ast.expr) -> None:
        root, name = self.meaning(value)
        if name and {"__version__", "version_info"}.isdisjoint(name.attributes):
            self.bind(identifier, Binding(name, root.guard))
        elif self.guards and isinstance(value, ast.Constant):
            # `HAS_X = False` records a check's result, and `torch = None` gives the name no second meaning.
            if value.value is not None or not self.scope.look_up(identifier).name:
                is_flag = isinstance(value.value, bool) and self.guards[-1].catches is None
                self.scope.bind(identifier, Binding(None, Guard(self.guards[-1].kind) if is_flag else None))
        else:
            guard = self.condition(value) if syntax.may_be_a_check(value) else None
            self.gate(value, guard)
            self.bind(identifier, Binding(None, guard and Guard(guard.kind), guard and guard.check))

    def on_if(self, node: ast.If) -> None:
        outer, was_in_branch, was_open = self.guards, self.in_branch, self.in_open_branch
        self.in_branch = True
        while True:  # Each `elif` is nested in the one before.
            guard = self.condition(node.test)
            self.visit(node.test)
            ends_otherwise = bool(node.orelse) and syntax.ends_the_program(node.orelse)
            self.gate(node, guard, True if syntax.ends_the_program(node.body) else False if ends_otherwise else None)
            is_decided = (guard and guard.check) or getattr(getattr(node.test, "left", None), "id", "") == "__name__"
            self.in_open_branch = self.in_open_branch or not is_decided
            self.block(node.body, guard)
            if guard and guard != guards.TYPE_CHECKING:
                self.guards += (guard.otherwise(),)
                if isinstance(node.body[-1], (ast.Return, ast.Continue)):
                    outer += (guard.otherwise(),)
            if len(node.orelse) != 1 or not isinstance(node.orelse[0], ast.If):
                break
            node = node.orelse[0]
        self.block(node.orelse)
        self.guards, self.in_branch, self.in_open_branch = outer, was_in_branch, was_open

    def on_if_expression(self, node: ast.IfExp) -> None:
        self.visit(node.test)
        guard = self.condition(node.test)
        self.gate(node, guard)
        self.visit_under(guard, node.body)
        self.visit_under(guard and guard.otherwise(), node.orelse)

    def on_and_or(self, node: ast.BoolOp) -> None:
        guard = None
        for value in node.values[:-1]:
            self.visit_under(guard, value)
            if not guard and (guard := self.condition(value)) and isinstance(node.op, ast.Or):
                guard = guard.otherwise()
        self.visit_under(guard, node.values[-1])

    def on_try(self, node: ast.Try) -> None:
        self.block(node.body, guards.around_try(node.handlers))
        fallbacks = [guards.in_handler(handler) for handler in node.handlers]
        self.block(node.orelse, next(filter(None, fallbacks), None))
        for handler, guard in zip(node.handlers, fallbacks):
            self.visit(handler.type)
            if handler.name:
                self.scope.bind(handler.name, UNKNOWN)
            self.block(handler.body, guard)
        self.block(node.finalbody)

    def on_with(self, node: ast.With) -> None:
        self.visit(node.items)
        self.block(node.body, next(filter(None, (guards.around_with(it.context_expr) for it in node.items)), None))

    def on_for(self, node: ast.For) -> None:
        self.visit(node.iter, node.target)
        self.block(node.body)
        self.block(node.orelse)

    def on_comprehension(self, node: Any) -> None:
        self.visit(node.generators[0].iter)
        outer = self.scope, self.guards
        self.scope = self.scope.inner()
        for index, loop in enumerate(node.generators):
            self.visit(loop.iter if index else None, loop.target, loop.ifs)
            self.guards += tuple(filter(None, map(self.condition, loop.ifs)))
        self.visit(*(getattr(node, field, None) for field in ("elt", "key", "value")))
        self.scope, self.guards = outer

    def on_function(self, node: Any) -> None:
        signature = node.args
        parameters = [*signature.posonlyargs, *signature.args, *signature.kwonlyargs, signature.vararg, signature.kwarg]
        parameters = list(filter(None, parameters))
        self.visit(signature.defaults, signature.kw_defaults)
        if not isinstance(node, ast.Lambda):
            self.visit(node.decorator_list)
            self.annotations([node.returns, *(parameter.annotation for parameter in parameters)])
            self.bind(node.name)
        scope = self.scope.inner()
        scope.bindings = {parameter.arg: UNKNOWN for parameter in parameters}
        # A `try` around a definition does not catch what a later call raises.
        lasting = tuple(guard for guard in self.guards if guard.catches is None or isinstance(node, ast.Lambda))
        for decorator in getattr(node, "decorator_list", ()):
            if guards.is_skip_if(decorator) and (guard := self.condition(decorator)):
                lasting += (guard,)
        self.functions.append((node, scope, lasting, self.found))

    def on_class(self, node: ast.ClassDef) -> None:
        self.visit(node.decorator_list, node.bases, node.keywords)
        only = node.bases[0] if len(node.bases) == 1 else None
        root, base = self.meaning(only.value if isinstance(only, ast.Subscript) else only)
        outer = self.scope
        self.scope = Scope(outer, is_class=True, within=Class(node.name, base) if base and not root.guard else None)
        self.block(node.body)
        self.scope = outer
        self.bind(node.name)

    def on_global(self, node: ast.Global) -> None:
        self.scope.shared.update(node.names)

    def annotations(self, nodes: Iterable[ast.expr | None]) -> None:
        if not self.postponed_annotations:
            self.visit(*nodes)


def resolve(tree: ast.Module) -> UseFinder:
    """Reads one tree on its own, taking every absolute import for a dependency's."""
    finder = UseFinder(lambda module: True)
    finder.read(tree)
    finder.finish()
    return finder


_VISITORS: dict[type, Any] = {
    getattr(ast, kind): visitor
    for kinds, visitor in {
        "Import": UseFinder.on_import,
        "ImportFrom": UseFinder.on_import_from,
        "Name": UseFinder.on_name,
        "Attribute": UseFinder.on_attribute,
        "Call": UseFinder.on_call,
        "Assign AnnAssign": UseFinder.on_assign,
        "Assert": UseFinder.on_assert,
        "If": UseFinder.on_if,
        "IfExp": UseFinder.on_if_expression,
        "BoolOp": UseFinder.on_and_or,
        "Try TryStar": UseFinder.on_try,
        "With AsyncWith": UseFinder.on_with,
        "For AsyncFor": UseFinder.on_for,
        "ListComp SetComp DictComp GeneratorExp": UseFinder.on_comprehension,
        "FunctionDef AsyncFunctionDef Lambda": UseFinder.on_function,
        "ClassDef": UseFinder.on_class,
        "Global": UseFinder.on_global,
    }.items()
    for kind in kinds.split()
    if hasattr(ast, kind)
}
