"""A program's own CUDA kernels, which no other device can run."""

from __future__ import annotations

from typing import Any

from compatshim import Changes
from compatshim.engine import settings
from compatshim.extensions import without_gpu

from . import target
from .wrapping import edit_arguments


def apply(changes: Changes) -> None:
    def guard(builder: Any) -> None:
        without_gpu.build_at_the_first_call(changes, builder, when=lambda: True)
        edit_arguments(changes, builder, "CUDAExtension", _refuse_without_an_era)

    changes.after_import("torch.utils.cpp_extension", guard)


def _refuse_without_an_era(arguments: dict[str, Any]) -> None:
    """An era's build raises an error at the launch of a kernel. In any other, the kernel could fail in silence."""
    if not settings.ERA:
        raise RuntimeError(
            f"{arguments.get('name')!r} is a custom CUDA extension, which cannot run on {target.device()} "
            "(COMPATSHIM_DEVICE). Switch the project to its plain PyTorch version of these operators, or use a GPU."
        )
