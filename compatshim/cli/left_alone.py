"""The faults that no patch mends, on purpose."""

from __future__ import annotations

from typing import NamedTuple


class LeftAlone(NamedTuple):
    id: str
    fault: str
    why: str
    remedy: str
    symptoms: tuple[str, ...]
    #: Modules whose absence `scan` puts down to this fault.
    modules: tuple[str, ...] = ()


FAULTS = (
    LeftAlone(
        "pkg_resources",
        fault="Current setuptools has no `pkg_resources`, and a virtual environment of Python 3.12 has no setuptools.",
        why="It is a whole package manager; a part of it would mislead code that tests for it.",
        remedy="Install an older setuptools: `pip install 'setuptools<80'`.",
        symptoms=(r"No module named '?pkg_resources", r"cannot import name '\w+' from 'pkg_resources'"),
        modules=("pkg_resources",),
    ),
    LeftAlone(
        "bfloat16_numpy",
        fault="`.numpy()` fails on a bfloat16 tensor, because NumPy has no such dtype.",
        why="`.numpy()` shares the tensor's memory. A float32 copy would silently lose writes to the array.",
        remedy="Convert first: `tensor.float().numpy()`.",
        symptoms=(r"Got unsupported ScalarType BFloat16",),
    ),
    LeftAlone(
        "apex_amp",
        fault="The code needs `apex.amp`, and NVIDIA's apex is not installed or no longer has it.",
        why="Its optimization levels have numerics of their own, which an emulation would change unseen.",
        remedy="Use `torch.autocast` and a `GradScaler`, or build a release of apex that has `amp`.",
        symptoms=(
            r"No module named '?apex(\.amp)?'?(\s|$)",
            r"cannot import name 'amp' from 'apex'|module 'apex' has no attribute 'amp'",
            r"(?i)please install apex",
        ),
        modules=("apex.amp",),
    ),
    LeftAlone(
        "version_assertion",
        fault="A library checks a package's version number, and refuses the installed one.",
        why="A faked version number would send every other library down the wrong branch.",
        remedy="Install a release that the library accepts, or remove the check from your copy of the library.",
        symptoms=(
            r"(?i)(Error|Exception): .{0,200}\b(requires?|needs?|only supports?|please (install|upgrade|use))\b.{0,40}"
            r"\b((py)?torch(vision)?|numpy|mxnet)\b.{0,20}(version|[<>=]=?\s*v?\d|\s\d+\.\d)",
            r"(?i)(Error|Exception): .{0,200}\b((py)?torch(vision)?|numpy|mxnet)\b.{0,60}\d\.\d.{0,60}"
            r"\b(is required|is needed|is not supported|is unsupported|incompatible)",
            r"is used but incompatible",
            r"(?m)^\s*assert .*(__version__|TORCH_VERSION|torch_ver).*\n(\s*[~^]+\n)?AssertionError",
        ),
    ),
    LeftAlone(
        "compiled_extension",
        fault="A compiled extension was built for another release of torch or NumPy.",
        why="The mismatch is in machine code, which no change in Python can mend.",
        remedy="Build it against the installed release: `pip install --force-reinstall --no-deps --no-cache-dir "
        "--no-build-isolation --no-binary :all: PACKAGE`.",
        symptoms=(
            r"undefined symbol: _Z\w{0,12}?(3c10|2at|5torch|6caffe2)",
            r"Symbol not found: __Z\w{0,12}?(3c10|2at|5torch|6caffe2)",
            r"lib(torch|c10)\w*\.so: cannot open shared object file",
            r"operator torchvision::nms does not exist|Couldn't load custom C\+\+ ops",
            r"numpy\.(dtype|ndarray|ufunc) size changed|numpy\._?core\.multiarray failed to import",
            r"compiled using NumPy 1\.x cannot be run in|THC/THC\w*\.h: No such file",
        ),
    ),
)
