"""TorchScript reads the original source, so it cannot be given the old meaning."""

from __future__ import annotations

import inspect
import linecache
from typing import Any

from compatshim import Changes
from compatshim.engine import reporting, state
from compatshim.era import session
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.old_code import is_old

torch = deferred("torch", globals())

#: The operators whose meaning depends on the types, which the source of a scripted function seldom shows.
DIVISIONS = {"/": "torch.era.integer_division", "//": "torch.era.floor_division"}
DIVIDING_CALLS = {"div": "torch.era.integer_division", "floor_divide": "torch.era.floor_division"}


def changed_in(filename: str, lines: range) -> list[tuple[int, str]]:
    from compatshim.era import syntax
    from compatshim.source import changed

    assert session.era is not None
    try:
        tree = syntax.parse("".join(linecache.getlines(filename)), filename)
    except SyntaxError:  # A notebook's cell with magics in it.
        return []
    source = changed.Source(tree)
    found = set(changed.changed_lines(tree, session.era))
    for node in source.nodes():
        is_call = source.kind(node) == "Call" and source.keyword(node, "rounding_mode") is None
        id = DIVISIONS.get(source.symbol(node)) or (is_call and DIVIDING_CALLS.get(source.last_name(node).rstrip("_")))
        if id and not any(isinstance(source.constant(it), float) for it in source.operands(node)):
            found.add((node.lineno, id))
    return sorted(
        (line, id) for line, id in found if line in lines and getattr(state.records.get(id), "state", "") == "applied"
    )


def warn_of_changed_lines(changes: Changes, torch: Any) -> None:
    def is_old_function(function: Any, *args: Any, **kwargs: Any) -> bool:
        code = getattr(inspect.unwrap(function), "__code__", None)
        return code is not None and is_old(code.co_filename)

    def parse(stock: Any, function: Any, *args: Any, **kwargs: Any) -> Any:
        parsed = stock(function, *args, **kwargs)
        filename = inspect.unwrap(function).__code__.co_filename
        lines, first = inspect.getsourcelines(function)
        for line, id in changed_in(filename, range(first, first + len(lines))):
            changes.note_use()
            reporting.warn(
                f"{filename}:{line}: TorchScript compiles this line with today's meaning, not the era's "
                f"({id}). {state.records[id].patch.remedy} Or set PYTORCH_JIT=0 to run it as Python."
            )
        return parsed

    frontend = torch.jit.frontend
    reader = "parse_def" if hasattr(frontend, "parse_def") else "get_source_lines_and_file"
    changes.wrap(frontend, reader, when=is_old_function, fix=parse, notes_use=False)


PATCH = Behaviour(
    "torch.era.torchscript_warning",
    changed="",
    then="Scripting a function warns of each line that may have meant something else.",
    now="TorchScript compiles old code with today's meaning, without a word.",
    example="""
import linecache, sys, warnings
from compatshim.era import compile_as_old
text = "def halve(x):\\n    return x / 2\\n"
linecache.cache["<halve>"] = len(text), None, text.splitlines(True), "<halve>"
exec(compile_as_old(text, "<halve>"))
with warnings.catch_warnings(record=True) as seen: warnings.simplefilter("always"); torch.jit.script(halve)
any("<halve>:2: TorchScript" in str(it.message) for it in seen)
""",
    old_value="True",
    remedy="Mend the line that the warning names.",
    apply=warn_of_changed_lines,
)
