"""What the commands know about torch, beside its patches."""

from compatshim.engine.actions import Build, Launch, SetUp
from compatshim.engine.declaration import Unmended
from compatshim.patches.facts import Facts

_UNMENDED = (
    Unmended(
        "bfloat16_numpy",
        fault="`.numpy()` fails on a bfloat16 tensor, because NumPy has no such dtype.",
        why="`.numpy()` shares the tensor's memory. A float32 copy would silently lose writes to the array.",
        remedy="Convert first: `tensor.float().numpy()`.",
        symptoms=(r"Got unsupported ScalarType BFloat16",),
    ),
    Unmended(
        "version_assertion",
        fault="A library checks a package's version number, and refuses the installed one.",
        why="A faked version number would send every other library down the wrong branch.",
        remedy="Install a release that the library accepts, or name the library with `--old` under an "
        "`--era`, so that it is told the version of its time.",
        symptoms=(
            r"(?i)(Error|Exception): .{0,200}\b(requires?|needs?|only supports?|please (install|upgrade|use))\b.{0,40}"
            r"\b((py)?torch(vision)?|numpy|mxnet)\b.{0,20}(version|[<>=]=?\s*v?\d|\s\d+\.\d)",
            r"(?i)(Error|Exception): .{0,200}\b((py)?torch(vision)?|numpy|mxnet)\b.{0,60}\d\.\d.{0,60}"
            r"\b(is required|is needed|is not supported|is unsupported|incompatible)",
            r"is used but incompatible",
            r"(?m)^\s*assert .*(__version__|TORCH_VERSION|torch_ver).*\n(\s*[~^]+\n)?AssertionError",
        ),
    ),
    Unmended(
        "gpu_too_new",
        fault="This build of torch has no kernels for this GPU.",
        why="The kernels are machine code.",
        remedy="Let `setup` choose the newest torch that supports this GPU:",
        action=SetUp(),
        symptoms=(
            r"no kernel image is available",
            r"nvrtc: error: invalid value for --gpu-architecture",
            r"Unsupported gpu architecture|Unknown CUDA arch",
            r"sm_\d+ is not compatible with the current PyTorch",
        ),
    ),
    Unmended(
        "driver_too_old",
        fault="This build of torch needs a later NVIDIA driver than the machine has.",
        why="Each build holds the libraries of one release of CUDA.",
        remedy="Update the driver, or let `setup` choose the newest torch that supports it:",
        action=SetUp(),
        symptoms=(
            r"NVIDIA driver on your system is too old|CUDA driver version is insufficient",
            r"the provided PTX was compiled with an unsupported toolchain",
        ),
    ),
    Unmended(
        "needs_a_launcher",
        fault="The program expects to be one rank of a distributed run.",
        why="Only a launcher sets the variables and the flag that tell a rank its place.",
        remedy="Start it under torch's launcher:",
        action=Launch(),
        symptoms=(
            r"environment variable (RANK|WORLD_SIZE|MASTER_ADDR|MASTER_PORT) expected",
            r"KeyError: '(LOCAL_RANK|RANK|WORLD_SIZE)'|arguments are required: .*--local[-_]rank",
            r"Default process group (has not been|is not) initialized",
        ),
    ),
    Unmended(
        "compiled_extension",
        fault="A compiled extension was built for another release of torch or NumPy.",
        why="The mismatch is in machine code, which no change in Python can mend.",
        remedy="Build it against the installed release, with `pip install --no-build-isolation`, or let `setup` do so:",
        action=Build(),
        symptoms=(
            r"(?<!audio\.so: )(?<!audio\.abi3\.so: )undefined symbol: _Z\w{0,12}?(3c10|2at|5torch|6caffe2)",
            r"Symbol not found: __Z\w{0,12}?(3c10|2at|5torch|6caffe2)",
            r"lib(torch|c10)\w*\.so: cannot open shared object file",
            r"numpy\.(dtype|ndarray|ufunc) size changed|numpy\._?core\.multiarray failed to import",
            r"compiled using NumPy 1\.x cannot be run in|THC/THC\w*\.h: No such file",
        ),
    ),
)

FACTS = Facts(
    "torch",
    needs="numpy",
    other_names=("pytorch", "pytorch-cpu", "pytorch-gpu"),
    unmended=_UNMENDED,
)
