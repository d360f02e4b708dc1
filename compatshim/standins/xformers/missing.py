from __future__ import annotations

from typing import Any

from compatshim import Changes
from compatshim.era.under_an_era import EraPatch, run_as_old_code

from .._supply import names_of

REAL = "pip install xformers"
#: These choose a kernel. torch chooses its own.
KERNELS = [f"MemoryEfficientAttention{it}Op" for it in ("", "Cutlass", "CutlassFwdFlashBw", "FlashAttention")]


def attention() -> dict[str, Any]:
    return {**dict.fromkeys(KERNELS), **names_of("xformers._masks"), **names_of("xformers._operators")}


MODULES: dict[str, Any] = {
    "xformers": lambda: {"__version__": "0.0.22"},
    "xformers.ops": lambda: {**attention(), **names_of("xformers._operators", "SwiGLU unbind")},
    "xformers.ops.fmha": attention,
    "xformers.ops.fmha.attn_bias": lambda: names_of("xformers._masks"),
}


def apply(changes: Changes, _: None) -> None:
    from .._for_old_code import supply_to_old_code

    supply_to_old_code(changes, MODULES, REAL)


def reproduce() -> None:
    run_as_old_code("""
        import torch
        from xformers.ops import LowerTriangularMask, memory_efficient_attention

        values = torch.tensor([[[2.0], [4.0]]])
        assert memory_efficient_attention(values * 0, values, values, LowerTriangularMask()).tolist() == [[[2], [3]]]
    """)


PATCH = EraPatch(
    "xformers.missing",
    fault="Each release of xformers is compiled against one release of torch, and its attention needs a GPU.",
    fix="Where it is not installed, gives old code `memory_efficient_attention`, its masks and `SwiGLU` in torch.",
    remedy="Use `torch.nn.functional.scaled_dot_product_attention`.",
    link="https://facebookresearch.github.io/xformers/components/ops.html",
    symptoms=[r"No module named 'xformers['.]"],
    if_missing=True,
    apply=apply,
    reproducer=reproduce,
)
