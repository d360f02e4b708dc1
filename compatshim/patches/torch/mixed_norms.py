from __future__ import annotations

import functools
from typing import Any

from compatshim import Changes, Patch
from compatshim.kit.operators import wrap_operator
from compatshim.kit.probes import autocast_dtype, refuses_dtypes
from compatshim.kit.widening import in_float32, is_16_bit

# Each operator's signature, reduced to its tensors; and a call of it on an input of shape (2, 2, 2).
TENSORS: dict[str, Any] = {
    "layer_norm": lambda input, normalized_shape, weight=None, bias=None, *_, **__: (input, weight, bias),
    "group_norm": lambda input, num_groups, weight=None, bias=None, *_, **__: (input, weight, bias),
    "instance_norm": lambda input, weight, bias, running_mean, running_var, *_, **__: (
        (input, weight, bias, running_mean, running_var)
    ),
}
SAMPLES: dict[str, Any] = {
    "layer_norm": lambda input, *rest: (input, (2,), *rest),
    "group_norm": lambda input, *rest: (input, 1, *rest),
    "instance_norm": lambda *tensors: (*tensors, True, 0.1, 1e-5, True),
}


@functools.lru_cache(maxsize=None)
def broken_pass(name: str, dtype: Any, present: tuple[bool, ...], device: Any, autocast: Any) -> str | None:
    import torch

    def forward(dtype: Any) -> Any:
        input = torch.ones(2, 2, 2, dtype=dtype, device=device, requires_grad=True)
        rest = [torch.ones(2, dtype=torch.float32, device=device) if is_given else None for is_given in present]
        return getattr(torch._C._VariableFunctions, name)(*SAMPLES[name](input, *rest))

    def backward(dtype: Any) -> None:
        output = forward(dtype)
        output.grad_fn(torch.ones_like(output))  # Starting autograd's engine would bar forked children from it.

    if refuses_dtypes(forward, dtype, device_type=device.type, autocast=autocast):
        return "forward"
    return "backward" if refuses_dtypes(backward, dtype, device_type=device.type, autocast=autocast) else None


def mend(changes: Changes, torch: Any, name: str) -> None:
    def gap(*args: Any, **kwargs: Any) -> str | None:
        input, *rest = TENSORS[name](*args, **kwargs)
        if not is_16_bit(input) or any(it is not None and it.dtype != torch.float32 for it in rest):
            return None
        present = tuple(it is not None for it in rest)
        broken = broken_pass(name, input.dtype, present, input.device, autocast_dtype(input.device.type))
        records = torch.is_grad_enabled() and any(it is not None and it.requires_grad for it in (input, *rest))
        return None if broken == "backward" and not records else broken

    def normalize(stock: Any, *args: Any, **kwargs: Any) -> Any:
        output = in_float32(stock, TENSORS[name](*args, **kwargs)[0].dtype, args, kwargs)
        if gap(*args, **kwargs) == "backward":  # The forward pass worked, so it keeps its bits.
            with torch.no_grad():
                output.data.copy_(stock(*args, **kwargs))
        return output

    wrap_operator(changes, torch, name, when=gap, fix=normalize)


def apply(changes: Changes, torch: Any) -> None:
    for name in TENSORS:
        mend(changes, torch, name)


def reproduce() -> None:
    import torch

    for dtype in torch.bfloat16, torch.float16:
        for norm in torch.nn.LayerNorm(2), torch.nn.GroupNorm(2, 2), torch.nn.InstanceNorm1d(2, affine=True):
            out = norm(torch.tensor([[[1.0, 3.0], [10.0, 30.0]]], dtype=dtype, requires_grad=True))
            out.float().sum().backward()
            assert out.dtype == dtype and torch.allclose(out.float(), torch.tensor([-1.0, 1.0]), atol=1e-2)
            assert norm.bias.grad.dtype == torch.float32 and norm.bias.grad.tolist() == [2.0, 2.0]


PATCH = Patch(
    "torch.mixed_norms",
    fault="LayerNorm, GroupNorm and InstanceNorm with float32 parameters refuse 16-bit input, in the forward or the "
    "backward pass.",
    fix="Calls that this release cannot do are computed in float32. The output has the input's dtype.",
    remedy="Write `norm(x.float()).to(x.dtype)`.",
    link="https://docs.pytorch.org/docs/stable/generated/torch.nn.LayerNorm.html",
    symptoms=[
        r"(?s)(layer|group|instance)_norm.*(expected scalar type \w+ but found|mixed dtype \(CPU\))",
        r"(?s)run_backward.*expected scalar type (BFloat16|Half) but found Float",
        r"\"(Layer|Group)Norm\w*\" not implemented for '(Half|BFloat16)'",
    ],
    releases="<2.3",
    apply=apply,
    reproducer=reproduce,
)
