"""Stands in for nvcc in a build script that calls it directly, and corrects its flags as in torch's own builds."""

from __future__ import annotations

import os
import sys

from torch.utils import cpp_extension

from . import flags, toolkit


def main(given: list[str]) -> None:
    home = cpp_extension.CUDA_HOME = toolkit.wheel_folders()[0]
    corrected = flags.for_nvcc(given, is_old=False, gpus=toolkit.gpu_flags(cpp_extension))
    nvcc = os.path.join(home, "bin", "nvcc")
    os.execv(nvcc, [nvcc, *corrected, "-I", flags.HEADERS])


if __name__ == "__main__":
    main(sys.argv[1:])
