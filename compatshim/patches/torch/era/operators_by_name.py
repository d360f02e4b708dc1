"""ATen operators that old code fetches by name, as StyleGAN2-ADA does on the releases that it knows."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim import Call
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.rules import OnCall

torch = deferred("torch", globals())

_SAMPLER_ARGUMENTS = 6


def sampler_backward(operator: Any, *args: Any, **kwargs: Any) -> Any:
    """Give both gradients unless the caller chooses, which torch 1.11 first let it do."""
    if len(args) + len(kwargs) == _SAMPLER_ARGUMENTS:
        kwargs["output_mask"] = [True, True]
    return operator(*args, **kwargs)


def convolution_gradient(grad_output: Any, input: Any, weight: Any, geometry: Any, transposed: bool, of: int) -> Any:
    """Return the gradient of the input (0) or the weight (1), which is given as its size."""
    padding, stride, dilation, groups = geometry[:4]  # The rest only chose cuDNN's algorithm.
    operands = [input, weight]
    operands[of] = grad_output.new_empty(1).expand(operands[of])
    output_padding = [0] * len(stride)
    if transposed:
        sizes = zip(grad_output.shape[2:], operands[0].shape[2:], operands[1].shape[2:], stride, padding, dilation)
        output_padding = [out - (size - 1) * s + 2 * p - d * (kernel - 1) - 1 for out, size, kernel, s, p, d in sizes]
    options = stride, padding, dilation, transposed, output_padding, groups
    return torch.ops.aten.convolution_backward(grad_output, *operands, None, *options, [of == 0, of == 1, False])[of]


REMOVED_OPERATORS = {
    "aten::cudnn_convolution_backward_input": lambda size, grad_output, weight, *geometry: convolution_gradient(
        grad_output, size, weight, geometry, False, 0
    ),
    "aten::cudnn_convolution_backward_weight": lambda size, grad_output, input, *geometry: convolution_gradient(
        grad_output, input, size, geometry, False, 1
    ),
    "aten::cudnn_convolution_transpose_backward_weight": lambda size, grad_output, input, *geometry: (
        convolution_gradient(grad_output, input, size, geometry, True, 1)
    ),
}


def old_operator(stock: Any, name: str) -> Any:
    if name in REMOVED_OPERATORS:
        return REMOVED_OPERATORS[name]
    operator, _ = stock(name)
    if operator is None:
        raise RuntimeError(f"No such operator {name}")
    is_a_sampler = name in ("aten::grid_sampler_2d_backward", "aten::grid_sampler_3d_backward")
    return partial(sampler_backward, operator) if is_a_sampler else operator


PATCH = Behaviour(
    "torch.era.operators_by_name",
    changed="1.12",
    then="`torch._C._jit_get_operation` returns the operator alone, with its old arguments, and knows cuDNN's "
    "gradients of a convolution.",
    now="`torch._C._jit_get_operation` returns a pair, and several operators have changed or gone.",
    example='torch._C._jit_get_operation("aten::relu")(torch.tensor([-1.0, 2.0])).tolist()',
    old_value="[0.0, 2.0]",
    remedy="Call `torch.ops.aten` and `torch.nn.grad`.",
    rules=[OnCall("torch._C", "_jit_get_operation", lambda stock, name: partial(old_operator, stock, name))],
    finds=[Call("torch._C._jit_get_operation")],
)
