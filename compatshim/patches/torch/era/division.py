"""Division of tensors."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim import Call
from compatshim.era import runtime
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.rules import OnCall, OnOperator
from compatshim.era.wrapping import era_is_before

from . import _signs
from ._tensors import both, is_float, is_integer, is_integer_tensor

torch = deferred("torch", globals())


_IN_PLACE = ("itruediv", "ifloordiv", "div_", "floor_divide_", "__itruediv__", "__idiv__")
_OPERATOR_FUNCTIONS = {"truediv": "/", "itruediv": "/=", "floordiv": "//", "ifloordiv": "//="}


def truncating(stock: Any, left: Any, right: Any, **out: Any) -> Any:
    if not isinstance(left, torch.Tensor):
        left = torch.tensor(left, dtype=torch.result_type(right, left), device=right.device)
    elif stock.__name__ in _IN_PLACE:
        return partial(left.div_, right, rounding_mode="trunc")
    return partial(torch.div, left, right, rounding_mode="trunc", **out)


def divide_integers(stock: Any, input: Any, other: Any, **options: Any) -> Any:
    if "rounding_mode" in options or not (is_integer_tensor(input) or is_integer_tensor(other)):
        return None
    if (
        not isinstance(other, (int, torch.Tensor))
        and era_is_before("torch", "1.5")
        and not era_is_before("torch", "1.3")
    ):
        return None  # These two releases took a NumPy integer for a float.
    if is_integer(input) and is_integer(other):
        return truncating(stock, input, other, **options)
    if is_float(input) and not isinstance(input, torch.Tensor):  # A number on the left took the tensor's dtype.
        return truncating(stock, int(input), other)
    return None


def divide_reflected(stock: Any, tensor: Any, other: Any) -> Any:
    return divide_integers(stock, other, tensor)


def add_quotient(stock: Any, input: Any, tensor1: Any, tensor2: Any, *, value: Any = 1) -> Any:
    if is_integer_tensor(tensor1) and is_integer_tensor(tensor2):
        add = input.add_ if stock.__name__ == "addcdiv_" else input.add
        return partial(add, torch.div(value * tensor1, tensor2, rounding_mode="trunc"))
    return None


def truncated(divide: Any) -> Any:
    quotient = divide()
    return quotient.trunc() if quotient.is_floating_point() else quotient


def floor_divide(stock: Any, input: Any, other: Any, **out: Any) -> Any:
    operands = (int, float, torch.Tensor)
    if not (isinstance(input, torch.Tensor) or isinstance(other, torch.Tensor)):
        return None
    if stock.__name__ == "ifloordiv" and era_is_before("torch", "1.5"):  # `x //= y` made a new tensor.
        return runtime.operate("//", input, other)
    has_integers = is_integer_tensor(input) or is_integer_tensor(other)
    if has_integers and (is_float(input) or is_float(other)) and not out and era_is_before("torch", "1.5"):
        return partial(truncated, runtime.operate("/", input, other))  # `/` of that time decides the dtype.
    if (isinstance(input, operands) or is_integer(input)) and (isinstance(other, operands) or is_integer(other)):
        return truncating(stock, input, other, **out)
    return None


def as_operator(stock: Any, left: Any, right: Any) -> Any:
    return runtime.operate(_OPERATOR_FUNCTIONS[stock.__name__], left, right)


PATCHES = [
    Behaviour(
        "torch.era.integer_division",
        changed="1.7",
        changes_values=True,
        then="Integer tensors divide to integers, rounded toward zero. torch 1.6, which refused, counts as old.",
        now="`/` and `div` of integer tensors give floats.",
        example="(torch.tensor([7, -7]) / 2).tolist()",
        old_value="[3, -3]",
        remedy='Write `torch.div(a, b, rounding_mode="trunc")`.',
        rules=[
            OnOperator("torch", "Tensor", "/", divide_integers),
            OnCall("torch", both("div") + " Tensor.div_ Tensor.__div__ Tensor.__idiv__", divide_integers),
            OnCall("torch", "Tensor.__truediv__ Tensor.__itruediv__", divide_integers),
            OnCall("torch", "Tensor.__rdiv__ Tensor.__rtruediv__", divide_reflected),
            OnCall("torch", both("addcdiv") + " Tensor.addcdiv_", add_quotient),
            OnCall("operator", "truediv itruediv", as_operator),
        ],
        finds=[_signs.integer_operator("/"), _signs.integer_call("div")],
        symptoms=[
            r"tensors used as indices must be long, (int, )?byte or bool",
            r"index_select\(\): Expected dtype int32 or int64 for index",
            r"Integer division (of tensors using div or /|with addcdiv) is no longer supported",
        ],
    ),
    Behaviour(
        "torch.era.floor_division",
        changed="1.13",
        changes_values=True,
        then="`//` and `floor_divide` round toward zero.",
        now="`//` and `floor_divide` round down.",
        example="(torch.tensor([7, -7]) // 2).tolist()",
        old_value="[3, -3]",
        remedy='Write `torch.div(a, b, rounding_mode="trunc")`.',
        rules=[
            OnOperator("torch", "Tensor", "//", floor_divide),
            OnCall("torch", both("floor_divide") + " Tensor.floor_divide_ Tensor.__floordiv__", floor_divide),
            OnCall("operator", "floordiv ifloordiv", as_operator),
        ],
        finds=[_signs.integer_operator("//"), Call("torch.floor_divide")],
    ),
]
