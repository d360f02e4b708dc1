"""The dtypes of results, from before torch promoted types as NumPy does."""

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
from ._tensors import both, is_eager, is_float, is_integer, is_integer_tensor
from .division import divide_integers

torch = deferred("torch", globals())


def like(tensor: Any, value: Any) -> Any:
    """A float, cut to the dtype of an integer tensor."""
    if not is_float(value):
        return value
    return value.to(tensor.dtype) if isinstance(value, torch.Tensor) else int(value)


def scalars_take_the_dtype(stock: Any, input: Any, *args: Any, **kwargs: Any) -> Any:
    if not is_integer_tensor(input):
        if len(args) == 1 and is_float(input) and is_integer_tensor(args[0]) and _decides(args[0], input):
            return partial(stock, like(args[0], input), *args, **kwargs)
        return None
    if not any(is_float(value) and _decides(input, value) for value in [*args, *kwargs.values()]):
        return None
    return partial(stock, input, *[like(input, it) for it in args], **{k: like(input, it) for k, it in kwargs.items()})


def _decides(tensor: Any, scalar: Any) -> bool:
    return tensor.dim() > 0 or not isinstance(scalar, torch.Tensor)


def bounds_take_the_dtype(stock: Any, input: Any, *args: Any, **kwargs: Any) -> Any:
    return scalars_take_the_dtype(stock, input, *args, **kwargs) if is_integer_tensor(input) else None


def old_remainder(stock: Any, input: Any, other: Any) -> Any:
    if stock.__name__ == "imod" and era_is_before("torch", "1.8"):  # `x %= y` made a new tensor.
        return runtime.operate("%", input, other)
    return bounds_take_the_dtype(stock, input, other)


def divide_by_cut_scalar(stock: Any, input: Any, other: Any) -> Any:
    cut = scalars_take_the_dtype(stock, input, other)
    return None if cut is None else divide_integers(stock, *cut.args)


def power_keeps_the_dtype(stock: Any, input: Any, exponent: Any) -> Any:
    if not isinstance(input, torch.Tensor) or (is_integer_tensor(input) and era_is_before("torch", "1.3")):
        return scalars_take_the_dtype(stock, input, exponent)
    if not (isinstance(exponent, (float, torch.Tensor)) and torch.result_type(input, exponent) != input.dtype):
        return None
    is_in_place = stock.__name__ in ("ipow", "pow_")
    return partial(lambda: input.copy_(input**exponent) if is_in_place else (input**exponent).to(input.dtype))


def left_decides(stock: Any, input: Any, other: Any) -> Any:
    if not (is_integer_tensor(input) and is_integer_tensor(other)) or input.dtype == other.dtype:
        return None
    return partial(stock, input, other.to(input.dtype))


def full_of_floats(stock: Any, size: Any, fill_value: Any, **options: Any) -> Any:
    if options.get("dtype") is None and options.get("out") is None and is_integer(fill_value):
        return partial(stock, size, fill_value, **{**options, "dtype": torch.get_default_dtype()})
    return None


def float_from_numpy_scalar(stock: Any, data: Any, **options: Any) -> Any:
    if isinstance(data, float) and type(data) is not float and options.get("dtype") is None:
        return partial(stock, float(data), **options)
    return None


def as_bytes(stock: Any, args: Any, kwargs: Any) -> Any:
    result = stock(*args, **kwargs)
    is_a_mask = isinstance(result, torch.Tensor) and result.dtype is torch.bool
    return result.to(torch.uint8, memory_format=torch.contiguous_format) if is_a_mask else result


def byte_result(stock: Any, *args: Any, **kwargs: Any) -> Any:
    if stock.__name__ == "tensor" and (kwargs.get("dtype") is not None or not isinstance(args[0], (list, tuple, bool))):
        return None
    if stock.__name__ != "tensor" and (cut := scalars_take_the_dtype(stock, *args, **kwargs)) is not None:
        args = cut.args
    return partial(as_bytes, stock, args, kwargs)


def invert_bytes(stock: Any, mask: Any) -> Any:
    return partial(torch.rsub, mask, 1) if mask.dtype is torch.uint8 else None


def where_bytes(stock: Any, condition: Any, *args: Any, **kwargs: Any) -> Any:
    return partial(stock, condition.bool(), *args, **kwargs) if condition.dtype is torch.uint8 else None


def norm_as_float(stock: Any, *args: Any, **kwargs: Any) -> Any:
    return partial(lambda: float(stock(*args, **kwargs))) if is_eager() else None


def inverts_or_adds_masks(node: Any, source: Any) -> bool:
    return source.symbol(node) in ("+", "-", "~") and any(_signs.is_mask(it, source) for it in source.operands(node))


def fills_with_an_integer(node: Any, source: Any) -> bool:
    if not source.matches(node, Call("torch.full", without="dtype")):
        return False
    value = node.args[1] if len(node.args) > 1 else source.keyword(node, "fill_value")
    return any(source.is_integer_literal(it) for it in [value, *source.values_of(value)])


COMPARISONS = "eq ne lt le gt ge"

PATCHES = [
    Behaviour(
        "torch.era.byte_comparisons",
        changed="1.2",
        changes_values=True,
        then="Comparisons give uint8 tensors, which add up, and `~` of one is `1 - x`.",
        now="Comparisons give bool tensors, and `~` of a uint8 tensor flips every bit.",
        example="x = torch.tensor([1.0, 2.0])\n((x > 1) + (x > 0)).tolist(), (~(x > 1)).tolist()",
        old_value="([1, 2], [1, 0])",
        remedy="Use bool masks, and `.long()` before arithmetic on them.",
        rules=[
            OnOperator("torch", "Tensor", "< <= > >= == !=", byte_result),
            OnCall("torch", both(f"{COMPARISONS} isclose") + " isnan isinf isfinite tensor", byte_result),
            OnOperator("torch", "Tensor", "~", invert_bytes),
            OnCall("torch", "where", where_bytes),
        ],
        finds=[inverts_or_adds_masks],
        symptoms=[r"Subtraction, the `-` operator, with (a|two) bool tensors? is not supported"],
    ),
    Behaviour(
        "torch.era.scalar_promotion",
        changed="1.3",
        changes_values=True,
        then="A float beside an integer tensor is cut to an integer, so `100. * correct / total` is a whole number.",
        now="An integer tensor and a float give floats.",
        example="(torch.tensor([3]) * 1.5).tolist()",
        old_value="[3]",
        remedy="Convert the result with `.long()` if the whole number was meant.",
        rules=[
            OnOperator("torch", "Tensor", "+ - * < <= > >= == !=", scalars_take_the_dtype),
            OnOperator("torch", "Tensor", "/ //", divide_by_cut_scalar),
            OnCall("torch", both(f"add sub rsub mul {COMPARISONS}"), scalars_take_the_dtype),
            OnCall(
                "torch",
                " ".join(f"Tensor.{it}_" for it in f"add sub mul {COMPARISONS}".split()),
                scalars_take_the_dtype,
            ),
            OnCall("torch", both("div") + " Tensor.div_", divide_by_cut_scalar),
        ],
        finds=[_signs.integer_operator("+", "-", "*", "/", other=float)],
        symptoms=[r"result type Float can't be cast to the desired output type (Long|Int|Byte)"],
    ),
    Behaviour(
        "torch.era.numpy_scalar_dtype",
        changed="1.5",
        then="`torch.tensor` of a NumPy float64 scalar has the default dtype.",
        now="`torch.tensor` of a NumPy float64 scalar is a double.",
        example="torch.tensor(np.float64(1)).dtype",
        old_value="torch.float32",
        remedy="Pass `dtype=torch.float32`.",
        rules=[OnCall("torch", "tensor as_tensor", float_from_numpy_scalar)],
    ),
    Behaviour(
        "torch.era.gradient_norm_float",
        changed="1.5",
        then="`clip_grad_norm_` returns a float.",
        now="`clip_grad_norm_` returns a tensor.",
        example="p = torch.ones(1, requires_grad=True)\np.sum().backward()\nnn.utils.clip_grad_norm_([p], 5)",
        old_value="1.0",
        remedy="Call `float` on the result.",
        rules=[OnCall("torch.nn.utils", "clip_grad_norm_ clip_grad_norm", norm_as_float)],
    ),
    Behaviour(
        "torch.era.power_dtype",
        changed="1.6",
        changes_values=True,
        then="A power has the dtype of its base.",
        now="An integer tensor to a float power gives floats.",
        example="(torch.tensor([10]) ** 0.5).tolist()",
        old_value="[3]",
        remedy="Convert the result with `.long()` if the whole number was meant.",
        rules=[
            OnOperator("torch", "Tensor", "**", power_keeps_the_dtype),
            OnCall("torch", both("pow") + " Tensor.pow_", power_keeps_the_dtype),
        ],
        finds=[_signs.integer_operator("**", other=float), _signs.integer_call("pow", other=float)],
    ),
    Behaviour(
        "torch.era.full_dtype",
        changed="1.7",
        changes_values=True,
        then="`torch.full` gives floats. torch 1.6, which refused, counts as old.",
        now="`torch.full` takes its dtype from the value, so the labels of a GAN become integers.",
        example="torch.full((2,), 1).dtype",
        old_value="torch.float32",
        remedy="Pass `dtype=torch.float`.",
        rules=[OnCall("torch", "full", full_of_floats)],
        finds=[fills_with_an_integer],
        symptoms=[r"Found dtype Long but expected Float"],
    ),
    Behaviour(
        "torch.era.remainder_dtype",
        changed="1.8",
        changes_values=True,
        then="The remainder of an integer tensor by a float is an integer.",
        now="The remainder of an integer tensor by a float is a float.",
        example="(torch.tensor([7]) % 2.0).tolist()",
        old_value="[1]",
        remedy="Use an integer divisor.",
        rules=[
            OnOperator("torch", "Tensor", "%", old_remainder),
            OnCall("torch", both("remainder fmod") + " Tensor.remainder_ Tensor.fmod_", bounds_take_the_dtype),
        ],
        finds=[_signs.integer_operator("%", other=float), _signs.integer_call("remainder", "fmod", other=float)],
    ),
    Behaviour(
        "torch.era.bitwise_dtype",
        since="1.2",
        changed="1.10",
        changes_values=True,
        then="`&`, `|` and `^` give the dtype of their left side, so a bool mask stays one beside a uint8 mask.",
        now="`&`, `|` and `^` promote, so a bool mask and a uint8 mask give uint8.",
        example="(torch.tensor([1], dtype=torch.uint8) & torch.tensor([1])).dtype",
        old_value="torch.uint8",
        remedy="Give both sides the same dtype.",
        rules=[
            OnOperator("torch", "Tensor", "& | ^", left_decides),
            OnCall("torch", both("bitwise_and bitwise_or bitwise_xor"), left_decides),
        ],
    ),
    Behaviour(
        "torch.era.clamp_dtype",
        changed="1.12",
        changes_values=True,
        then="An integer tensor that is clamped to float bounds stays an integer.",
        now="An integer tensor that is clamped to float bounds becomes a float.",
        example="torch.tensor([3, 0]).clamp(0.0, 2.0).tolist()",
        old_value="[2, 0]",
        remedy="Use integer bounds.",
        rules=[
            OnCall(
                "torch",
                both("clamp clamp_ clamp_min clamp_min_ clamp_max clamp_max_ clip clip_"),
                bounds_take_the_dtype,
            )
        ],
        finds=[_signs.integer_call("clamp", "clip", other=float)],
    ),
]
