"""Old CUDA compiles with the environment's own compiler. On a GPU it runs; without one, its launch raises an error."""

import shutil
import sys
from pathlib import Path

import pytest
from support import run

from compatshim.environment.builds import Builder
from compatshim.environment.uv import Uv

PRELUDE = """
    import os, sys, torch
    from torch.utils import cpp_extension

    assert cpp_extension.CUDA_HOME.startswith(sys.prefix)

    def load(name):
        flags = ["-std=c++11", "-O0", "-gencode", "arch=compute_35,code=sm_35", "-Iresearch"]
        return cpp_extension.load(name, [name + ".cu"], extra_cuda_cflags=flags)

    def launches(function, *arguments):
        try:
            function(*arguments)
        except RuntimeError as error:
            assert "there is no GPU to run it on" in str(error), error
            return False
        return True
"""


@pytest.fixture
def with_kernels(old, tmp_path):
    shutil.copytree(Path(__file__).with_name("programs"), tmp_path, dirs_exist_ok=True)
    variables = {"TORCH_EXTENSIONS_DIR": tmp_path / "built", "CUDA_HOME": "", "CUDA_PATH": ""}
    return lambda program: old(PRELUDE + program, era="2019", timeout=900, **variables)


def test_unmasked_votes_and_shuffles(with_kernels):
    with_kernels("""
    numbers, out = torch.arange(70).int().cuda(), torch.zeros(6).int().cuda()
    assert launches(load("warps").run, numbers.data_ptr(), 70, out.data_ptr()) == out.is_cuda
    assert out.tolist() == ([2415, 2415, 4 + 36 + 68, 0b111, 1, 0] if out.is_cuda else [0] * 6)
    """)


def test_a_build_script_that_calls_nvcc_itself(device, tmp_path, monkeypatch):
    for name in "CUDA_HOME", "CUDA_PATH", "CUDAHOME":
        monkeypatch.delenv(name, raising=False)
    project, scratch = shutil.copytree(Path(__file__).with_name("programs"), tmp_path / "project"), tmp_path / "scratch"
    scratch.mkdir()
    Builder(Uv(scratch, print), Path(sys.prefix), project, "2018", "").build_in_place("own_nvcc.py")
    shutil.rmtree(scratch)
    calling = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).run())"
    done = run(sys.executable, "-c", calling, next(project.glob("votes.*.so")), check=False)
    assert done.stdout == "7\n" if device == "cuda" else "there is no GPU to run it on" in done.stderr


@pytest.mark.matrix
def test_thc(with_kernels):
    with_kernels("""
    thc, x = load("thc"), torch.arange(9.0).view(3, 3).cuda()
    assert launches(thc.sum, x) == x.is_cuda
    if x.is_cuda:
        assert [thc.sum(it).item() for it in (x, x.double(), x.half())] == [36] * 3
        assert thc.squares(x).tolist() == [(x @ x).tolist()] * 2
    """)
