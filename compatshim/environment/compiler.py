"""What a build of old extensions needs installed, and what its log says when it fails."""

from __future__ import annotations

import re

#: Before this release, NVIDIA's wheels hold only parts of the compiler.
_FIRST_WHOLE_COMPILER = 13
_TOOL_ERROR = re.compile(
    r".+?:\d+(:\d+)?: (fatal )?error: "  # GCC and Clang
    r"|.+?\(\d+\): (catastrophic )?error\b"  # nvcc and MSVC
    r"|(?!warning: |performance hint: ).+?\.(pyx|pxd|pxi):\d+:\d+: "  # Cython
    r"|(nvcc|ptxas) (fatal|error) |(\S+/)?(cc1plus|g\+\+|c\+\+|gcc|clang\S*): (fatal )?error: "
    r"|(\S+/)?ld: (cannot find|error)|.*: (undefined reference to|multiple definition of) "
)
_PYTHON_ERROR = re.compile(r"[\w.]*(Error|Exception)\b(:|$)")


def cuda_requirements(torch_cuda_version: str) -> list[str]:
    """Returns what to install so that .cu files compile for a torch with that `torch.version.cuda`, such as "13.2".

    The list is empty where the index has no compiler for it: the machine's own toolkit must then serve.
    """
    match = re.match(r"(\d+)\.(\d+)", torch_cuda_version or "")
    if match is None or int(match[1]) < _FIRST_WHOLE_COMPILER:
        return []
    return [f"cuda-toolkit[nvcc,cccl,crt,nvvm]=={match[1]}.{match[2]}.*"]


def first_error(log: str) -> str:
    """Returns the line of a failed build's log that says what went wrong. What follows it is mostly its echo."""
    lines = [line.strip() for line in re.sub(r"\x1b\[[\d;]*[mK]", "", log).splitlines() if line.strip()]
    from_a_tool = [line for line in lines if _TOOL_ERROR.match(line)]
    # Of chained exceptions, the last is the one that nothing handled.
    from_python = [line for line in reversed(lines) if _PYTHON_ERROR.match(line)]
    from_setuptools = [line for line in reversed(lines) if line.startswith("error: ")]
    return next(iter([*from_a_tool, *from_python, *from_setuptools, *lines[-1:]]), "the build printed nothing")
