from __future__ import annotations

import functools
from typing import Any

from compatshim import Changes, Patch
from compatshim.kit.operators import wrap_operator
from compatshim.kit.probes import autocast_dtype, refuses_dtypes


def apply(changes: Changes, torch: Any) -> None:
    # Most calls are settled by one look-up here. Other devices share the CPU's entry, which can only spare a call.
    healthy: dict[tuple[Any, ...], str] = {}
    channels_last, float32 = torch.channels_last, torch.float32

    def stock_fails(
        input: Any,
        weight: Any,
        bias: Any,
        running_mean: Any,
        running_var: Any,
        training: bool,
        momentum: float,
        eps: float,
        cudnn_enabled: bool,
    ) -> bool:
        dtype = input.dtype
        is_whole = not (weight is None or bias is None or running_mean is None or running_var is None)
        if is_whole and float32 is dtype is weight.dtype is bias.dtype is running_mean.dtype is running_var.dtype:
            return False
        kind = (
            dtype,
            None if weight is None else weight.dtype,
            None if bias is None else bias.dtype,
            None if running_mean is None else running_mean.dtype,
            None if running_var is None else running_var.dtype,
            input.is_cuda,
            training,
        )
        layouts = healthy.get(kind)
        if layouts == "all":
            return False
        dense = (
            (weight is None or weight.is_contiguous())
            and (bias is None or bias.is_contiguous())
            and (running_mean is None or running_mean.is_contiguous())
            and (running_var is None or running_var.is_contiguous())
        )
        if layouts == "dense" and dense and (input.is_contiguous() or input.is_contiguous(memory_format=channels_last)):
            return False
        dtypes, device = kind[:5], input.device
        if layouts is None and device.type in ("cpu", "cuda"):
            healthy[kind] = healthy_layouts(dtypes, device, training)
        call = input.dim(), layout_of(input), dense, autocast_dtype(device.type)
        # numel comes last: torch.jit.trace records it, and a healthy call must add nothing to a trace.
        return fails(dtypes, device, training, *call) and input.layout == torch.strided and input.numel() != 0

    wrap_operator(changes, torch, "batch_norm", when=stock_fails, fix=coerce)


def coerce(_: Any, *args: Any, **kwargs: Any) -> Any:
    from compatshim.kernel.routing import batch_norm

    return batch_norm(*args, **kwargs)


def layout_of(input: Any) -> str:
    import torch

    if input.is_contiguous():
        return "contiguous"
    if input.is_contiguous(memory_format=torch.channels_last):
        return "channels last 2d"
    return "channels last 3d" if input.is_contiguous(memory_format=torch.channels_last_3d) else "strided"


def healthy_layouts(dtypes: tuple[Any, ...], device: Any, training: bool) -> str:
    if not fails(dtypes, device, training, 4, "strided", False, None):
        return "all"
    dense = "contiguous", "channels last 2d"
    return "few" if any(fails(dtypes, device, training, 4, layout, True, None) for layout in dense) else "dense"


@functools.lru_cache(maxsize=None)
def fails(
    dtypes: tuple[Any, ...], device: Any, training: bool, rank: int, layout: str, dense: bool, autocast: Any
) -> bool:
    """Whether stock torch refuses such a call. It cannot be tried for real: a failure updates the statistics."""
    import torch

    if rank < 2 or not all(dtype is None or dtype.is_floating_point for dtype in dtypes):
        return False
    # Ordinary programs are spared the probe: float32 throughout, and mixed precision on an accelerator.
    is_ordinary_input = dtypes[0] == torch.float32 or (device.type != "cpu" and dtypes[0] != torch.float64)
    if is_ordinary_input and set(dtypes[1:]) <= {torch.float32, None}:
        return False

    def call(*dtypes: Any) -> None:
        input = torch.ones([2] * (rank - 1) + [4], dtype=dtypes[0], device=device)
        if layout == "strided":
            input = input[..., ::2]
        elif layout != "contiguous":
            input = input.permute(0, rank - 1, *range(1, rank - 1))
        step = 1 if dense else 2
        rest = [dtype and torch.ones(input.size(1) * step, dtype=dtype, device=device)[::step] for dtype in dtypes[1:]]
        torch._C._VariableFunctions.batch_norm(input, *rest, training, 0.1, 1e-5, True)

    return refuses_dtypes(call, *dtypes, device_type=device.type, autocast=autocast)


def reproduce() -> None:
    import torch

    for input_dtype, module_dtype in (torch.bfloat16, torch.float32), (torch.float32, torch.float16):
        norm = torch.nn.BatchNorm1d(2, momentum=1.0).to(module_dtype)
        x = torch.tensor([[[1.0, 10.0], [3.0, 30.0]]] * 2).to(input_dtype).transpose(1, 2)
        out = norm(x)
        assert out.dtype == input_dtype and torch.allclose(out.float(), torch.tensor([-1.0, 1.0]), atol=1e-2)
        assert norm.running_mean.dtype == module_dtype and norm.running_mean.tolist() == [2.0, 20.0]


PATCH = Patch(
    "torch.batch_norm",
    fault="Batch norm refuses many mixes of input dtype, parameter dtype and layout. On torch 1.12 a non-contiguous "
    "bfloat16 input with float32 parameters hits an internal assert.",
    fix="Calls that this release cannot do are computed in float32 or wider. The output has the input's dtype, the "
    "parameters keep theirs, and the running statistics update in place.",
    remedy="Give the input and the layer one dtype: `norm(x.float().contiguous()).to(x.dtype)`.",
    link="https://docs.pytorch.org/docs/stable/generated/torch.nn.functional.batch_norm.html",
    symptoms=[
        r"(?s)batch_norm.*(INTERNAL ASSERT FAILED|mixed dtype \(CPU\)|expected scalar type \w+ but found)",
        r"\"batch_norm\w*\" not implemented for '(Half|BFloat16)'",
        r"Expected (weight|bias|running_mean|running_var) to have type \w+ but got",
        r"mixed dtype \(CPU\): (expect|all inputs must share)",
    ],
    # No probe here: each mix of dtypes is probed at its first call, so a release that mends one is left alone.
    releases=">=1.8",
    apply=apply,
    reproducer=reproduce,
)
