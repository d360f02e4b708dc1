"""TorchScript reads the original source, so the rewriter does not reach it."""

from __future__ import annotations

import functools
import inspect
import linecache
from typing import Any

from compatshim import Changes
from compatshim.era import session
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.old_code import edits_in, is_old_line

from . import _scripted_graphs

torch = deferred("torch", globals())

#: The source tells for certain that a line has one of these, so it is refused when it runs.
REFUSED = ("torch.era.align_corners", "torch.era.byte_comparisons", "torch.era.full_dtype", "torchvision.era.antialias")


def changed_in(filename: str) -> list[tuple[int, str]]:
    """List (line, behaviour id) for the old lines whose source shows that their meaning may have changed."""
    from compatshim.era import syntax
    from compatshim.source import changed

    assert session.era is not None
    try:
        tree = syntax.parse("".join(linecache.getlines(filename)), filename)
    except SyntaxError:  # A notebook's cell with magics in it.
        return []
    found = changed.changed_lines(tree, session.era)
    return [(line, id) for line, id in found if _scripted_graphs.is_in_force(id) and is_old_line(filename, line)]


def guard_scripting(changes: Changes, torch: Any) -> None:
    changed_lines = functools.lru_cache(maxsize=None)(changed_in)
    edited_types: set[str] = set()
    old_names: set[str] = set()
    last_read = "<unknown>", 0

    def refused(filename: str, line: int) -> str | None:
        return next((id for number, id in changed_lines(filename) if number == line and id in REFUSED), None)

    def may_be_old(function: Any, *args: Any, **kwargs: Any) -> bool:
        nonlocal last_read
        code = getattr(inspect.unwrap(function), "__code__", None)
        last_read = ("<unknown>", 0) if code is None else (code.co_filename, code.co_firstlineno)
        return code is not None and edits_in(code.co_filename) is not None

    def parse(stock: Any, function: Any, *args: Any, **kwargs: Any) -> Any:
        parsed = stock(function, *args, **kwargs)
        filename = inspect.unwrap(function).__code__.co_filename
        old_names.add(function.__name__)
        lines, first = inspect.getsourcelines(function)
        for line, id in changed_lines(filename):
            if first <= line < first + len(lines) and id not in (*_scripted_graphs.HANDLED, *REFUSED):
                changes.note_use()
                _scripted_graphs.warn(f"{filename}:{line}", id)
        return parsed

    def compile_function(stock: Any, *args: Any, **kwargs: Any) -> Any:
        function = stock(*args, **kwargs)
        _scripted_graphs.edit(function.graph, refused, last_read)
        return function

    def compile_module(stock: Any, *args: Any, **kwargs: Any) -> Any:
        module = stock(*args, **kwargs)
        if (name := str(module._c._type())) not in edited_types:  # Modules of one type share their graphs.
            edited_types.add(name)
            for method in module._c._method_names():
                _scripted_graphs.edit(module._c._get_method(method).graph, refused, last_read)
        return module

    def compile_class(stock: Any, name: str, *args: Any, **kwargs: Any) -> Any:
        cls = stock(name, *args, **kwargs)
        for method in old_names:  # Older releases do not list the methods of a class.
            if function := torch.jit._state._python_cu.find_function(f"{name}.{method}"):
                _scripted_graphs.edit(function.graph, refused, last_read)
        return cls

    frontend = torch.jit.frontend
    reader = "parse_def" if hasattr(frontend, "parse_def") else "get_source_lines_and_file"
    changes.wrap(frontend, reader, when=may_be_old, fix=parse, notes_use=False)
    for owner, name, fix in [
        (torch._C, "_jit_script_compile", compile_function),
        (torch._C, "_jit_script_class_compile", compile_class),
        (torch.jit._recursive, "create_script_module_impl", compile_module),
    ]:
        changes.wrap(owner, name, when=lambda *args, **kwargs: True, fix=fix, notes_use=False)


PATCH = Behaviour(
    "torch.era.torchscript_warning",
    changed="",
    then="Scripted code divides as it did. A line with another changed meaning is refused when it runs, or gets a "
    "warning if that cannot be told.",
    now="TorchScript compiles old code with today's meaning, without a word.",
    example="""
import linecache
from compatshim.era import compile_as_old
text = "def halve(x):\\n    return x // 2\\n"
linecache.cache["<halve>"] = len(text), None, text.splitlines(True), "<halve>"
exec(compile_as_old(text, "<halve>"))
torch.jit.script(halve)(torch.tensor([-7])).tolist()
""",
    old_value="[-3]",
    remedy="Mend the line that the message names.",
    apply=guard_scripting,
)
