"""Finds the CUDA compiler, and the GPUs that it should compile for."""

from __future__ import annotations

import glob
import os
import re
import subprocess
import sys
from typing import Any

import torch


def wheel_folders() -> list[str]:
    """Returns the folders into which NVIDIA's wheels for torch's CUDA are installed. They have one since CUDA 13."""
    major = (torch.version.cuda or "").partition(".")[0]
    folders = (os.path.abspath(os.path.join(entry, "nvidia", f"cu{major}")) for entry in sys.path)
    return [folder for folder in dict.fromkeys(folders) if os.path.isdir(folder)]


def home_from_wheels() -> str | None:
    """Returns the toolkit that is installed in this environment, unless the user has named another."""
    if os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH"):
        return None
    return next((it for it in wheel_folders() if os.path.exists(os.path.join(it, "bin", "nvcc"))), None)


def with_wheel_libraries(link_flags: list[str]) -> list[str]:
    """The wheels have libcudart.so.13, and not the link libcudart.so that `-lcudart` looks for."""
    folders = [os.path.join(it, "lib") for it in wheel_folders()]
    flags = []
    for flag in link_flags:
        pattern = f"lib{flag[2:]}.so.*" if flag.startswith("-l") else ""
        found = [it for folder in folders if pattern for it in glob.glob(os.path.join(glob.escape(folder), pattern))]
        flags.append(min(found, key=len) if found else flag)
    return flags


def gpu_flags(builder: Any) -> list[str]:
    """Returns nvcc's flags for this machine's GPUs, and for those in TORCH_CUDA_ARCH_LIST that nvcc still knows.

    `builder` is torch.utils.cpp_extension. With neither, it is nvcc's oldest GPU, in a form that runs on later ones.
    """
    nvcc = os.path.join(builder.CUDA_HOME, "bin", "nvcc")
    listing = subprocess.run([nvcc, "--list-gpu-arch"], capture_output=True, text=True, check=True).stdout
    known = sorted(map(_number_of, listing.split()))
    flags = [flag for flag in _flags_of_the_list(builder) if _number_of(flag) in known]
    capabilities = map(torch.cuda.get_device_capability, range(torch.cuda.device_count()))
    numbers = [min(10 * major + minor, known[-1]) for major, minor in capabilities]
    for number in numbers or ([] if flags else known[:1]):
        flags += [f"-gencode=arch=compute_{number},code={form}_{number}" for form in ("sm", "compute")]
    return sorted(set(flags))


def _flags_of_the_list(builder: Any) -> list[str]:
    try:
        return (
            builder._get_cuda_arch_flags() if os.environ.get("TORCH_CUDA_ARCH_LIST", "") not in ("", "native") else []
        )
    except ValueError:  # An old setup.py may list GPUs that torch has forgotten too.
        return []


def _number_of(text: str) -> int:
    return int(re.findall(r"compute_(\d+)", text)[0])
