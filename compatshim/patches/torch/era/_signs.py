"""For `scan`: what the source shows of a tensor's dtype and layout. Each function takes a node and its Source."""

from __future__ import annotations

from typing import Any

_GIVE_INTEGERS = set("argmax argmin argsort nonzero long int randint randperm multinomial LongTensor IntTensor".split())
_GIVE_INDICES_SECOND = {"topk", "sort", "max", "min", "kthvalue"}
_COMPARISONS = {"eq", "ne", "lt", "le", "gt", "ge"}
_KEEP_DTYPE = set(
    "view reshape flatten squeeze unsqueeze t transpose permute contiguous expand expand_as repeat clone detach "
    "cpu cuda "
    "sum abs gather index_select view_as".split()
)
_TURN = {"t", "transpose", "permute"}


def is_integer_tensor(node: Any, source: Any) -> bool:
    kind, name = source.kind(node), source.last_name(node)
    if kind == "Name":
        return any(is_integer_tensor(value, source) for value in source.values_of(node))
    if kind == "Subscript":
        is_second = source.constant(source.index(node)) == 1 and source.last_name(node.value) in _GIVE_INDICES_SECOND
        return (is_second and source.is_torch(node.value)) or is_integer_tensor(node.value, source)
    if kind == "Attribute":
        return name == "indices" or (name in ("data", "T") and is_integer_tensor(node.value, source))
    if kind == "BinOp":
        operands = [node.left, node.right]
        tensors = [it for it in operands if is_integer_tensor(it, source)]
        return (
            bool(tensors)
            and not any(isinstance(source.constant(it), float) for it in operands)
            and source.symbol(node) != "/"
        )
    if kind != "Call" or not source.is_torch(node):
        return False
    if source.keyword(node, "dtype") is not None:
        return source.last_name(source.keyword(node, "dtype")).startswith(("long", "int", "uint"))
    if source.name(node.func) in ("torch.tensor", "torch.arange"):
        return all(
            source.is_integer_literal(argument) or (name == "arange" and source.kind(argument) != "Constant")
            for argument in node.args
        )
    holder = getattr(node.func, "value", None)
    if name == "sum" and is_mask(holder, source):
        return True
    return name in _GIVE_INTEGERS or (name in _KEEP_DTYPE and is_integer_tensor(holder, source))


def is_mask(node: Any, source: Any) -> bool:
    if source.kind(node) == "Name":
        return any(is_mask(value, source) for value in source.values_of(node))
    if source.kind(node) == "Compare":
        return source.imports("torch")
    return source.kind(node) == "Call" and source.last_name(node) in _COMPARISONS and source.is_torch(node)


def is_turned(node: Any, source: Any) -> bool:
    """Whether a transposition went into the value, with no copy after it."""
    kind, name = source.kind(node), source.last_name(node)
    if kind == "Name":
        return any(is_turned(value, source) for value in source.values_of(node))
    if kind == "Subscript":
        return is_turned(node.value, source)
    if kind == "Compare":
        return is_turned(node.left, source)
    if kind != "Call" or name in ("contiguous", "reshape", "view", "flatten"):
        return False
    return name in _TURN or is_turned(getattr(node.func, "value", None), source)


def integer_operator(*symbols: str, other: type | None = None) -> Any:
    """Finds these operators on an integer tensor; `other` is the type of a constant on the other side."""

    def finds(node: Any, source: Any) -> bool:
        if source.symbol(node) not in symbols:
            return False
        operands = source.operands(node)
        has_float = any(isinstance(source.constant(it), float) or source.last_name(it) == "float" for it in operands)
        return has_float == (other is float) and any(is_integer_tensor(it, source) for it in operands)

    return finds


def integer_call(*names: str, other: type | None = None) -> Any:
    """The same for functions and methods."""

    def finds(node: Any, source: Any) -> bool:
        if source.kind(node) != "Call" or source.last_name(node).rstrip("_") not in names:
            return False
        operands = [getattr(node.func, "value", None), *node.args, *(keyword.value for keyword in node.keywords)]
        has_float = any(isinstance(source.constant(it), float) for it in operands)
        is_explicit = source.keyword(node, "rounding_mode") is not None
        return (
            not is_explicit and has_float == (other is float) and any(is_integer_tensor(it, source) for it in operands)
        )

    return finds
