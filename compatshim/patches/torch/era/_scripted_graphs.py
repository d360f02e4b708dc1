"""Edits the graphs that TorchScript has made of old code: division gets its old meaning, and the rest is refused.

A graph knows which operands are tensors, and the code that is put in sees their dtypes when it runs. That code is
TorchScript itself, so a saved model keeps it and loads without the shim.
"""

from __future__ import annotations

import re
from typing import Any, Callable, Iterator

from compatshim.engine import reporting, state
from compatshim.era import old_code, session
from compatshim.era.deferred import deferred

torch = deferred("torch", globals())

_DIVISIONS = {"div": "torch.era.integer_division", "floor_divide": "torch.era.floor_division"}
#: The operators that cut a float beside an integer tensor.
_CUT_A_FLOAT = {
    **dict.fromkeys("add sub rsub mul div floor_divide eq ne lt le gt ge".split(), "torch.era.scalar_promotion"),
    **dict.fromkeys(["remainder", "fmod"], "torch.era.remainder_dtype"),
    **dict.fromkeys(["clamp", "clamp_min", "clamp_max", "clip"], "torch.era.clamp_dtype"),
    "pow": "torch.era.power_dtype",
}
#: What this file deals with, so that no warning is needed.
HANDLED = {*_DIVISIONS.values(), *_CUT_A_FLOAT.values()}
_PLACE = re.compile(r'File "(.+)", line (\d+)')
#: An operator with a number on its left is written in TorchScript itself, and its nodes have this for a place.
_BUILT_IN = 'File "<string>"'
_TYPES = {"TensorType": "Tensor", "IntType": "int", "FloatType": "float", "NumberType": "number"}


def is_in_force(id: str) -> bool:
    return getattr(state.records.get(id), "state", "") == "applied"


def warn(where: str, id: str) -> None:
    """Say that a line may have another meaning. On a torch whose graphs cannot be edited, nothing more can be done."""
    reporting.warn(
        f"{where}: TorchScript compiles this line with today's meaning, not the era's ({id}). "
        f"{state.records[id].patch.remedy} Or set PYTORCH_JIT=0 to run it as Python."
    )


def edit(graph: Any, refused: Callable[[str, int], str | None], start: tuple[str, int]) -> None:
    """Edit the nodes that come from old lines. `refused(file, line)` gives a behaviour for which the line must fail.

    `start` is the file and line of the function, for a graph whose nodes tell none.
    """
    for node in list(_nodes_in(graph)):
        is_reflected = _BUILT_IN in node.sourceRange()
        found = (_PLACE.search(it.sourceRange()) for it in (_near(node, graph) if is_reflected else [node]))
        places = ((it[1], int(it[2])) for it in found if it and it[1] != "<string>")
        place = next(places, start if is_reflected else None)
        if place is None or not old_code.is_old_line(*place):
            continue
        where, name = f"{place[0]}:{place[1]}", node.kind().partition("aten::")[2].rstrip("_")
        operands = [it for it in node.inputs() if it.type().kind() in _TYPES]
        types = [_TYPES[it.type().kind()] for it in operands]
        if changed := refused(*place):
            _refuse_if(graph, node, [], "True", where, changed)
        elif name == "reciprocal" and is_reflected and is_in_force(_DIVISIONS["div"]):
            _refuse_if(graph, node, operands, "not a0.is_floating_point()", where, _DIVISIONS["div"])  # For `2 / x`.
        elif "Tensor" in types and "float" in types and is_in_force(id := _CUT_A_FLOAT.get(name, "")):
            _refuse_if(graph, node, operands, _are_whole(types, only_tensors=True), where, id)
        if "Tensor" in types and node.inputsSize() == len(types) == 2 and is_in_force(id := _DIVISIONS.get(name, "")):
            _truncate(graph, node, types, where, id)


def _nodes_in(block: Any) -> Iterator[Any]:
    for node in block.nodes():
        yield node
        for inner in node.blocks():
            yield from _nodes_in(inner)


def _near(node: Any, graph: Any) -> list[Any]:
    """List the nodes that may tell the line of a built-in one: those that make its operands, or the next node's."""
    users = [use.user for output in node.outputs() for use in output.uses()]
    operands = [operand for it in (node, *users) for operand in it.inputs()]
    numbers_first = sorted(operands, key=lambda it: it.type().kind() == "TensorType")
    return [*(it.node() for it in numbers_first), *users, *graph.nodes()]


def _are_whole(types: list[str], only_tensors: bool = False) -> str:
    """Give the test of whether the operands a0, a1 and so on are whole numbers."""
    tests = []
    for position, kind in enumerate(types):
        if kind == "Tensor":
            tests.append(f"not (a{position}.is_floating_point() or a{position}.is_complex())")
        elif not only_tensors:
            tests.append(f"isinstance(a{position}, int)")
    return " and ".join(tests)


def _truncate(graph: Any, node: Any, types: list[str], where: str, id: str) -> None:
    """Make a division round toward zero. If the era is in doubt, refuse where that gives another value."""
    assert session.era is not None
    if types[0] != "Tensor" or ("float" in types and id == _DIVISIONS["div"]):
        return
    if not hasattr(graph, "insertGraph"):
        warn(where, id)
        return
    method = node.kind().partition("aten::")[2]
    is_changed = _are_whole(types) if id == _DIVISIONS["div"] else "not a0.is_complex()"
    if state.records[id].patch.other_side(session.era, session.limits):
        differs = f"bool((a0.div(a1, rounding_mode='trunc') - a0.{method.rstrip('_')}(a1)).abs().gt(0).any())"
        _refuse_if(graph, node, list(node.inputs()), f"{is_changed} and {differs}", where, id)
        if not state.records[id].patch.holds_in(session.era):
            return
    old = f"a0.{'div_' if method.endswith('_') else 'div'}(a1, rounding_mode='trunc')"
    (result,) = _insert(graph, node, list(node.inputs()), [f"return {old} if {is_changed} else a0.{method}(a1)"])
    node.output().replaceAllUsesWith(result)
    node.destroy()


def _refuse_if(graph: Any, node: Any, operands: list[Any], test: str, where: str, id: str) -> None:
    if not hasattr(graph, "insertGraph"):
        warn(where, id)
        return
    _insert(graph, node, operands, [f"if {test}:", f"    raise RuntimeError({_refusal(where, id)})"])


def _refusal(where: str, id: str) -> str:
    """Give the message as a literal of TorchScript, which reads no escapes beyond ASCII."""
    advice = "Name the era with --era." if session.limits else "Or set PYTORCH_JIT=0 to run it as Python."
    message = f"{where}: TorchScript cannot give this line its old meaning ({id}). {state.records[id].patch.remedy}"
    return repr("".join(it if " " <= it <= "~" else "?" for it in f"{message} {advice}"))


def _insert(graph: Any, node: Any, operands: list[Any], body: list[str]) -> Any:
    """Put the lines before the node, with its operands as a0, a1 and so on. Give the values that they return."""
    parameters = ", ".join(f"a{position}: {_TYPES[it.type().kind()]}" for position, it in enumerate(operands))
    unit = torch._C.CompilationUnit()
    unit.define("\n    ".join([f"def era({parameters}):", *body]) + "\n")
    graph.setInsertPoint(node)
    try:
        return graph.insertGraph(unit.find_function("era").graph, operands)
    finally:
        graph.setInsertPoint(graph.block())
