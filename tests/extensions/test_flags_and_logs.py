"""The correction of an old build's flags, and what `setup --build` installs and reports."""

import pytest

from compatshim.environment.compiler import cuda_requirements, first_error
from compatshim.extensions import flags


def test_only_the_flags_that_cannot_work_are_dropped():
    given = [
        *["-gencode", "arch=compute_50,code=sm_50", "-O2", "-gencode=arch=compute_61,code=compute_61", "-arch=sm_35"],
        *["-std=c++11", "--std", "c++14", "-Iresearch/include", "-ccbin", "/no/gcc-5", "-D_GLIBCXX_USE_CXX11_ABI=0"],
        *["-gencode arch=compute_30,code=sm_30", "--use_fast_math", "-Xcompiler", "-fopenmp"],
    ]
    ours = flags.for_nvcc([], False, ["-gencode=mine"])
    kept = ["-O2", "-Iresearch/include", "--use_fast_math", "-Xcompiler", "-fopenmp"]
    assert flags.for_nvcc(given, False, ["-gencode=mine"]) == [*kept, *ours]
    assert flags.for_cxx(["-std=c++11", "-O3", "-Werror"], False) == ["-O3", *flags.for_cxx([], False)]


@pytest.mark.parametrize(
    ("version", "wanted"), [("13.2", ["cuda-toolkit[nvcc,cccl,crt,nvvm]==13.2.*"]), ("12.8", []), ("", [])]
)
def test_the_compiler_is_that_of_torchs_cuda(version, wanted):
    assert cuda_requirements(version) == wanted


@pytest.mark.parametrize(
    "line",
    [
        "src/nms.cpp:4:10: fatal error: THC/THCTensor.h: No such file or directory",
        'my project/nms.cu(46): error: identifier "THCudaTensor" is undefined',
        "bbox.pyx:13:9: 'intt' is not a type identifier",
        "nvcc fatal   : Unsupported gpu architecture 'compute_50'",
        "/usr/bin/ld: cannot find -lcudnn: No such file or directory",
    ],
)
def test_the_first_error_of_a_tool_is_found_among_warnings_and_echoes(line):
    log = f"""
        [1/2] c++ -Werror=format -c error.cpp
        warning: a.pyx:1:17: Implicit noexcept declaration is deprecated.
        a.cpp:1:2: warning: unused variable 'error'
           43 |   const cudaError_t error: 1;
        {line}
        b.cpp:9:1: error: expected ';'
        subprocess.CalledProcessError: Command '['ninja', '-v']' returned non-zero exit status 1.
        RuntimeError: Error compiling objects for extension
    """
    assert first_error(log) == line


def test_without_a_tool_s_error_it_is_the_exception_that_ended_the_build():
    log = "KeyError: 'CUDA'\nDuring handling\nOSError: CUDA_HOME is not set.\n\nerror: Failed to build\nhint: see above"
    assert first_error(log) == "OSError: CUDA_HOME is not set."
    assert first_error("") == "the build printed nothing"
