from __future__ import annotations

import functools
import math
from typing import Any

from compatshim import Changes, Patch
from compatshim.kit.probes import refuses_dtypes
from compatshim.kit.widening import filled_through_float32, is_16_bit

# In float16, a uniform sample beyond this rounds to 1, whose erfinv is infinite.
ROUNDS_TO_ONE = 1 - 2.0**-12


@functools.lru_cache(maxsize=None)
def lacks_kernels(dtype: Any, device: Any) -> bool:
    import torch

    stock = torch._C._VariableFunctions
    return refuses_dtypes(lambda dtype: stock.erfinv(torch.zeros(1, dtype=dtype, device=device)), dtype)


def stock_is_wrong(tensor: Any, mean: float, std: float, a: float, b: float, generator: Any = None) -> bool:
    import torch

    if not is_16_bit(tensor) or tensor.is_meta:
        return False
    if tensor.dtype == torch.bfloat16:  # Its uniform sample has too few values for any bounds.
        return True
    widest = max(abs(a - mean), abs(b - mean)) / std
    return math.erf(widest / math.sqrt(2)) >= ROUNDS_TO_ONE or lacks_kernels(tensor.dtype, tensor.device)


def apply(changes: Changes, torch: Any) -> None:
    # The helper, not trunc_normal_: model files hold that by `from torch.nn.init import`.
    changes.wrap(torch.nn.init, "_no_grad_trunc_normal_", when=stock_is_wrong, fix=filled_through_float32)


def has_fault(torch: Any) -> bool:
    import inspect

    return "erfinv_" in inspect.unwrap(torch.nn.init._no_grad_trunc_normal_).__code__.co_names


def reproduce() -> None:
    import torch

    torch.manual_seed(0)
    for dtype in torch.bfloat16, torch.float16:
        weight = torch.nn.init.trunc_normal_(torch.empty(100_000, dtype=dtype), std=0.02)
        assert weight.dtype == dtype and abs(weight.double().std() - 0.02) < 5e-4


PATCH = Patch(
    "torch.trunc_normal_16bit",
    fault="`nn.init.trunc_normal_` samples 16-bit tensors so coarsely that some values land on the bounds: in "
    "bfloat16, `std=0.02` silently gives 0.127.",
    fix="Samples in float32 and rounds once. float16 with bounds within 3.6 standard deviations is right as it is, "
    "and keeps its random stream.",
    remedy="Initialize the model before casting it.",
    link="https://docs.pytorch.org/docs/stable/nn.init.html#torch.nn.init.trunc_normal_",
    symptoms=[r"\"erfinv\w*\" not implemented for '(Half|BFloat16)'"],
    releases=">=1.8",
    probe=has_fault,
    apply=apply,
    reproducer=reproduce,
)
