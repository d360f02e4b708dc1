"""Builds this folder's extensions in the working folder, and prints what they give. Runs on Python 3.7."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
from setuptools import Extension, setup


def build(source, make_extensions, **options):
    shutil.copy(str(Path(__file__).with_name(source)), source)
    setup(name="old", ext_modules=make_extensions(), script_args=["-q", "build_ext", "--inplace"], **options)
    sys.path.insert(0, ".")
    return __import__(Path(source).stem)


def outcome(function, *arguments):
    try:
        values = function(*arguments)
    except RuntimeError as error:
        return "wanted" + str(error).partition("wanted")[2][:12]
    return [[str(it.dtype), it.tolist()] for it in (values if isinstance(values, list) else [values])]


def cpp():
    import torch
    from torch.utils.cpp_extension import BuildExtension, CppExtension

    extension = CppExtension("operators", ["operators.cpp"], extra_compile_args=["-std=c++14", "-O0", "-g0", "-w"])
    built = build("operators.cpp", lambda: [extension], cmdclass={"build_ext": BuildExtension})
    x, y, numbers = torch.tensor([7, -7]), torch.tensor([2, -4]), torch.arange(12.0)
    return {
        "integers": outcome(built.quotients, x, y),
        "floats": outcome(built.quotients, x.float(), y.float()),
        "filled": outcome(built.filled),
        "doubled": [outcome(built.doubled, it) for it in (x, x.double(), x[None], x[:1])],
        "gemm": [outcome(built.matrix_product, numbers, a, b) for a in "nt" for b in "nt"],
        "gemv": [outcome(built.vector_product, numbers, form) for form in "nt"],
    }


def cython():
    from Cython.Build import cythonize

    extension = Extension("arithmetic", ["arithmetic.pyx"], [np.get_include()], extra_compile_args=["-O0", "-g0", "-w"])
    built = build("arithmetic.pyx", lambda: cythonize([extension], quiet=True))
    return [repr(it) for it in built.results(-7, 2, 7, np.array([2, 3]))]


print(json.dumps({"cpp": cpp, "cython": cython}[sys.argv[1]]()))
