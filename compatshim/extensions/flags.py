"""Corrects the compiler flags of an old build, and adds our headers to them."""

from __future__ import annotations

import os
import shutil
from typing import Iterable

from ..era.wrapping import era_is_before

HEADERS = os.path.join(os.path.dirname(__file__), "include")
#: With it, include/compatshim.h makes the launch of a kernel raise an error where there is no GPU.
GUARD_LAUNCHES = "-Wl,--wrap=__cudaPushCallConfiguration"

#: torch sets the first two as its headers need, and `gpu_flags` replaces the rest. Each takes a value.
_REPLACED = "-std --std -gencode --generate-code -arch --gpu-architecture -code --gpu-code".split()
_HOST_COMPILER = "-ccbin", "--compiler-bindir"
#: torch's libraries decide the first, and today's compilers warn of more than the project has seen.
_DROPPED = "-D_GLIBCXX_USE_CXX11_ABI", "-Werror"


def for_cxx(flags: Iterable[str], is_old: bool) -> list[str]:
    kept = [flag for flag in flags if not flag.strip().startswith(("-std=", "--std=", *_DROPPED))]
    # Inline functions of torch's headers are compiled with our changes, so torch's own copies must not replace them.
    return [*kept, "--include=compatshim.h", "-fvisibility-inlines-hidden", *_old_meanings(is_old)]


def for_nvcc(flags: Iterable[str], is_old: bool, gpus: list[str]) -> list[str]:
    kept = []
    remaining = iter(flags)
    for flag in remaining:
        name, *attached = flag.strip().replace(" ", "=", 1).split("=", 1)
        if name in (*_REPLACED, *_HOST_COMPILER, "-Werror"):
            value = attached[0] if attached else next(remaining, "")
            if name in _HOST_COMPILER and (shutil.which(value) or os.path.isdir(value)):
                kept += [name, value]
        elif name not in _DROPPED:
            kept.append(flag)
    ours = "--pre-include=compatshim.h", "-Xcompiler=-fvisibility-inlines-hidden"
    return [*kept, *ours, *_old_meanings(is_old), *gpus]


def _old_meanings(is_old: bool) -> list[str]:
    return ["-DCOMPATSHIM_BEFORE_TORCH_1_7"] if is_old and era_is_before("torch", "1.7") else []
