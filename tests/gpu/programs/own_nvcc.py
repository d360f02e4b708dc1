"""A setup.py that finds nvcc and calls it by itself, with the flags of 2018."""

import os
import shutil
import subprocess

from setuptools import Extension, setup

home = os.path.dirname(os.path.dirname(shutil.which("nvcc")))
assert all(os.path.isdir(os.path.join(home, name)) for name in ("include", "lib64"))
subprocess.check_call(["nvcc", "-arch=sm_35", "-c", "--compiler-options", "-fPIC", "votes.cu", "-o", "votes.o"])
options = {"libraries": ["cudart"], "library_dirs": [os.path.join(home, "lib64")], "language": "c++"}
setup(name="votes", py_modules=[], ext_modules=[Extension("votes", [], extra_objects=["votes.o"], **options)])
