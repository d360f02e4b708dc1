from __future__ import annotations

import sys
from typing import Any

from compatshim import Changes, Unavailable
from compatshim.era.under_an_era import EraPatch, run_as_old_code


def apply(changes: Changes, builder: Any) -> None:
    from compatshim.extensions import builds

    builds.apply(changes, builder)


def reproduce() -> None:
    import torch

    if torch.cuda.is_available():
        raise Unavailable("this machine has a GPU")
    run_as_old_code("""
        from torch.utils.cpp_extension import load

        assert callable(load("never_called", ["never_called.cu"]).forward)
    """)


PATCH = EraPatch(
    "torch.old_extensions",
    fault="Old C++ and CUDA extensions use THC, `AT_CHECK` and other parts of torch that are gone, and ask for a "
    "language standard and GPUs that it no longer builds with.",
    fix="Builds them with headers that give those parts and the old integer division back, with corrected flags, and "
    "with the CUDA compiler of this environment. Without a GPU, `load` builds CUDA sources only if they are called.",
    remedy="Use `TORCH_CHECK`, `tensor.scalar_type()` and `c10::cuda`, and drop `-std` and `-gencode` from the flags.",
    link="https://github.com/pytorch/pytorch/wiki/TH-to-ATen-porting-guide",
    symptoms=[
        r"THC?/THC?\w*\.(h|cuh): No such file",
        r"AT_CHECK. (was not declared|is undefined)",
        r"Unsupported gpu architecture 'compute_",
        r"cannot convert .const at::DeprecatedTypeProperties. to",
    ],
    target="torch.utils.cpp_extension",
    releases=">=1.11",
    probe=lambda _: sys.platform != "win32",  # The headers need `#include_next`.
    apply=apply,
    reproducer=reproduce,
)
