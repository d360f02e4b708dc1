from __future__ import annotations

import functools
from typing import Any

from compatshim import Changes, Patch
from compatshim.kit.probes import refuses_dtypes
from compatshim.kit.widening import filled_through_float32, is_16_bit


@functools.lru_cache(maxsize=None)
def lacks_qr(dtype: Any, device: Any) -> bool:
    import torch

    # Not torch.linalg.qr, which torch.half_on_cpu may have mended.
    return refuses_dtypes(lambda dtype: torch._C._linalg.linalg_qr(torch.ones(1, 1, dtype=dtype, device=device)), dtype)


def stock_fails(tensor: Any, *args: Any, **kwargs: Any) -> bool:
    return is_16_bit(tensor) and not tensor.is_meta and lacks_qr(tensor.dtype, tensor.device)


def apply(changes: Changes, torch: Any) -> None:
    for name in {"orthogonal_", "orthogonal"} & vars(torch.nn.init).keys():
        changes.wrap(torch.nn.init, name, when=stock_fails, fix=filled_through_float32, raises=RuntimeError)


def reproduce() -> None:
    import torch

    for dtype in torch.float16, torch.bfloat16:
        weight = torch.nn.Parameter(torch.zeros(4, 8, dtype=dtype))
        assert torch.nn.init.orthogonal_(weight) is weight and weight.dtype == dtype
        assert torch.allclose(weight.float() @ weight.float().t(), torch.eye(4), atol=2e-2)


PATCH = Patch(
    "torch.orthogonal_16bit",
    fault="`nn.init.orthogonal_` raises for float16 and bfloat16, which have no QR decomposition.",
    fix="Draws the matrix in float32 and rounds it once.",
    remedy="Initialize the model before casting it.",
    link="https://docs.pytorch.org/docs/stable/nn.init.html#torch.nn.init.orthogonal_",
    symptoms=[r"\"(geqrf|qr)_\w+\" not implemented for '(Half|BFloat16)'"],
    releases=">=1.8",
    apply=apply,
    reproducer=reproduce,
)
