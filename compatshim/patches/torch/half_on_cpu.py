from __future__ import annotations

import re
from typing import Any

from compatshim import Changes, Patch

from ._operators import wrap_operator
from ._probes import autocast_dtype, error_of
from ._widening import in_float32, leaves, mapped, written_to

MISSING_KERNEL = (
    r"not implemented for '?(Half|BFloat16)|(Half|BFloat16).* is not supported"
    r"|[Ll]ow precision dtypes|only supports floating-point dtypes"
)


class Operator:
    """Learns which calls of one operator lack a kernel, by trying each kind once on tensors of its own."""

    def __init__(self, torch: Any, stock: Any, name: str, random: bool) -> None:
        self.torch, self.stock, self.random = torch, stock, random
        self.halves = torch.float16, torch.bfloat16
        in_place = name.startswith("__i") or (name.endswith("_") and not name.endswith("__"))
        self.written = (0,) if in_place else (3, 4) if name == "instance_norm" else ()
        self.lacks_kernel: dict[Any, bool] = {}
        # This one cannot be tried: the missing kernel aborts the process.
        self.aborts_on = [torch.bfloat16] * (name == "adaptive_avg_pool3d" and torch.__version__.startswith("1.8."))

    def half_dtype(self, operands: list[Any]) -> Any:
        """The one 16-bit dtype of a CPU call. Mixed dtypes are the caller's mistake, or work already."""
        tensors = [it for it in operands if isinstance(it, self.torch.Tensor) and it.is_floating_point()]
        dtypes = {it.dtype for it in tensors if it.dim()} or {it.dtype for it in tensors}
        dtypes.update(it for it in operands if isinstance(it, self.torch.dtype))
        if len(dtypes) == 1 and (dtype := dtypes.pop()) in self.halves:
            return dtype if all(it.device.type == "cpu" and it.layout == self.torch.strided for it in tensors) else None
        return None

    def stock_fails(self, /, *args: Any, **kwargs: Any) -> bool:
        operands = list(leaves((args, tuple(kwargs.values()))))
        dtype = self.half_dtype(operands)
        if dtype is None or dtype in self.aborts_on:
            return dtype is not None
        recording, autocast = self.torch.is_grad_enabled(), autocast_dtype("cpu")
        kind = recording, autocast, tuple(kwargs), tuple(map(self.kind_of, operands))
        if kind not in self.lacks_kernel:
            error = self.attempt(mapped(self.blueprint, (args, kwargs)), recording, autocast)
            self.lacks_kernel[kind] = bool(re.search(MISSING_KERNEL, error))
        return self.lacks_kernel[kind]

    def kind_of(self, operand: Any) -> Any:
        if isinstance(operand, self.torch.Tensor):
            # Sizes count coarsely: they pick among kernels, but probing every shape would double the work.
            sizes = tuple(min(int(size), 2) for size in operand.shape), int(operand.numel()).bit_length()
            return operand.dtype, sizes, operand.is_contiguous(), operand.requires_grad
        if isinstance(operand, float):
            return operand if operand in (0, 0.5, 1, 2) else float  # Powers and dropout treat these apart.
        return min(operand, 4) if isinstance(operand, int) else operand if isinstance(operand, str) else type(operand)

    def blueprint(self, operand: Any) -> Any:
        return Blueprint(operand) if isinstance(operand, self.torch.Tensor) else operand

    def attempt(self, blueprints: Any, recording: bool, autocast: Any) -> str:
        torch = self.torch

        def call() -> None:
            with torch.random.fork_rng(devices=[], enabled=self.random), torch.set_grad_enabled(recording):
                args, kwargs = mapped(lambda it: it.build(torch) if isinstance(it, Blueprint) else it, blueprints)
                outputs = [it for it in leaves(self.stock(*args, **kwargs)) if getattr(it, "requires_grad", False)]
                if outputs:
                    torch.autograd.backward([it.float().sum() for it in outputs])

        return error_of(call, "cpu", autocast)

    def compute(self, stock: Any, /, *args: Any, out: Any = None, **kwargs: Any) -> Any:
        dtype = self.half_dtype(list(leaves((args, tuple(kwargs.values())))))
        return written_to(out, in_float32(stock, dtype, args, kwargs, self.written))


class Blueprint:
    """What it takes to make a tensor like the caller's, without touching theirs."""

    def __init__(self, tensor: Any) -> None:
        self.shape, self.dtype, self.requires_grad = tuple(map(int, tensor.shape)), tensor.dtype, tensor.requires_grad

    def build(self, torch: Any) -> Any:
        value = 0.5 if self.dtype.is_floating_point else 0
        return torch.full(self.shape, value, dtype=self.dtype, device="cpu").requires_grad_(self.requires_grad).clone()


def apply(changes: Changes, torch: Any) -> None:
    from ._half_operators import FAMILIES

    # torch.nn.functional is Python on top of these owners, and re-exports a few of their builtins.
    owners = torch, torch.Tensor, torch._VF, torch._C._nn, torch.linalg
    for family, names in FAMILIES.items():
        for name in (name + suffix for name in names.split() for suffix in ("", "_")):
            for owner in owners:
                attribute = name[len("linalg_") :] if owner is torch.linalg and name.startswith("linalg_") else name
                # Through vars, as torch's own __getattr__ would warn or import.
                stock = vars(owner).get(attribute) if owner is torch else getattr(owner, attribute, None)
                if callable(stock) and (owner is not torch.linalg or attribute != name):
                    operator = Operator(torch, stock, name, random=family == "random")
                    when, fix, also_on = operator.stock_fails, operator.compute, [torch.nn.functional]
                    wrap_operator(changes, owner, attribute, when=when, fix=fix, also_on=also_on)


def reproduce() -> None:
    import torch

    nn = torch.nn
    model = nn.Sequential(nn.Conv3d(1, 2, 1), nn.GELU(), nn.AvgPool3d(2), nn.Flatten(), nn.Linear(2, 2))
    x = torch.arange(16.0).reshape(2, 1, 2, 2, 2) / 16
    want = model(x)
    out = model.half()(x.half())
    assert out.dtype == torch.float16 and torch.allclose(out.float(), want, atol=1e-2)


PATCH = Patch(
    "torch.half_on_cpu",
    fault="Many operators have no float16 or bfloat16 CPU kernel: on torch 1.12 even Linear and Conv2d, and on the "
    "newest some pooling and resizing.",
    fix="Where this release has no kernel for a call or for its backward pass, computes in float32 and rounds once.",
    remedy="Run the model in float32 on the CPU.",
    link="https://docs.pytorch.org/docs/stable/tensor_attributes.html#torch-dtype",
    symptoms=[r"not implemented for '(Half|BFloat16)'"],
    releases=">=1.8",
    opt_in=True,
    apply=apply,
    reproducer=reproduce,
)
