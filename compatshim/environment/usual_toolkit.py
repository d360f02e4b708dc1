"""Lays NVIDIA's wheels out as an installed CUDA toolkit, for the build scripts that look for one themselves."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from ..extensions.flags import GUARD_LAUNCHES
from . import commands

_NAMES_OF_THE_HOME = "CUDA_HOME", "CUDA_PATH", "CUDAHOME"


def variables_for(script: Path, environment: Path, folder: Path) -> dict[str, str]:
    """Fills the folder, and returns the variables that lead the script to it, if it needs them."""
    text = script.read_bytes() if script.is_file() else b""
    compiler = next(commands.site_packages_in(environment).glob("nvidia/cu*/bin/nvcc"), None)
    if b"nvcc" not in text or b"cpp_extension" in text or not compiler or any(map(os.getenv, _NAMES_OF_THE_HOME)):
        return {}
    wheels = compiler.parents[1]
    (folder / "include").symlink_to(wheels / "include")
    (folder / "lib64").mkdir()
    for library in wheels.glob("lib/*.so.*"):
        name = library.name.partition(".")[0]
        if name != "libcudart":
            (folder / "lib64" / f"{name}.so").symlink_to(library)
    # The extension must load after this folder has gone, and perhaps before torch has loaded the shared runtime.
    (folder / "lib64" / "libcudart.a").symlink_to(wheels / "lib" / "libcudart_static.a")
    (folder / "bin").mkdir()
    nvcc, python = folder / "bin" / "nvcc", shlex.quote(str(commands.python_in(environment)))
    nvcc.write_bytes(os.fsencode(f'#!/bin/sh\nexec {python} -I -m compatshim.extensions.nvcc "$@"\n'))
    nvcc.chmod(0o700)
    return {
        **dict.fromkeys(_NAMES_OF_THE_HOME, str(folder)),
        "PATH": os.pathsep.join([str(nvcc.parent), commands.variables_for(environment)["PATH"]]),
        "LDFLAGS": f"{os.environ.get('LDFLAGS', '')} {GUARD_LAUNCHES}",
    }
