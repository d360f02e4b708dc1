"""A program's own CUDA kernels, which no other device can run."""

from __future__ import annotations

import os
from typing import Any

from compatshim import Changes

from . import target
from .wrapping import edit_arguments


def apply(changes: Changes) -> None:
    def guard(module: Any) -> None:
        for name in "load", "load_inline":
            edit_arguments(changes, module, name, _refuse_cuda_sources)
        edit_arguments(changes, module, "CUDAExtension", _refuse)

    changes.after_import("torch.utils.cpp_extension", guard)


def _refuse_cuda_sources(arguments: dict[str, Any]) -> None:
    sources = arguments.get("sources", [])
    files = [sources] if isinstance(sources, (str, os.PathLike)) else sources
    if arguments.get("cuda_sources") or arguments.get("with_cuda") or any(str(it).endswith(".cu") for it in files):
        _refuse(arguments)


def _refuse(arguments: dict[str, Any]) -> None:
    raise RuntimeError(
        f"{arguments.get('name')!r} is a custom CUDA extension, which cannot run on {target.device()} "
        "(COMPATSHIM_DEVICE). Switch the project to its plain PyTorch version of these operators, or use a GPU."
    )
