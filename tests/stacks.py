"""The real environments of the test matrix, and what runs on each."""

from __future__ import annotations

from typing import NamedTuple

#: Why a reproducer may be unable to run: it needs a second package, or another release.
UNAVAILABLE = (
    "(Lightning 2.1 or later|matplotlib|distutils|pkg_resources) is not installed"
    "|came with torch|Rotation is compiled|pandas 3 has the option|has no NumPy mode|this machine has a GPU"
    "|the real torch_scatter is installed"
)
WITHOUT_TORCH = f"{UNAVAILABLE}|could not import 'torch'"


class Stack(NamedTuple):
    python: str
    packages: str
    #: pytest's arguments. `make test` runs `ci`, `make matrix` runs `ci` and `full`, `make harmless` runs `harmless`.
    ci: str = ""
    full: str = ""
    harmless: str = ""
    #: Pins that are compiled against the stack's torch.
    compiled: str = ""
    #: Pins that are installed last, against what the packages ask for.
    forced: str = ""
    #: A regular expression for the reasons of the skips that are expected there. Any other skip fails.
    lacks: str = UNAVAILABLE
    #: compatshim's own extra.
    extra: str = "test"


CONTRACT = "tests/contract tests/patches/test_numpy_and_python.py"
TORCH = f"{CONTRACT} tests/patches/test_torch_*.py"
KERNEL = "tests/kernel"
PYG = "tests/patches/test_pyg.py"
VISION = "tests/patches/test_torchvision.py"
MXNET = f"{CONTRACT} tests/patches/test_mxnet_*.py"
TRITON = "tests/patches/test_triton_*.py"
ENGINE = "tests/engine tests/shipping"
WITHOUT_PACKAGES = f"{ENGINE} {CONTRACT} tests/missing/test_python_and_setuptools.py"
LOADING = "tests/era/test_loading.py"
SAMPLES = "tests/harmless/test_torch_samples.py"
TOOLING = "tests/harmless/test_tooling.py"
CURRENT = "tests/harmless/test_current_libraries.py"
REFERENCE = "tests/reference"
DEVICE = "tests/device"
COMMANDS = "tests/cli tests/setup tests/training"
LIBRARIES = "tests/libraries"

STACKS = {
    # What a user has after the README's first command.
    "user": Stack("3.12", "", extra="setup"),
    "python-3.8": Stack("3.8", "", ci="tests/engine", full="tests/shipping tests/setup"),
    "python-3.13": Stack("3.13", "numpy", full=WITHOUT_PACKAGES, lacks=WITHOUT_TORCH),
    "python-3.14": Stack("3.14", "numpy coverage", full=f"{WITHOUT_PACKAGES} {LOADING}", lacks=WITHOUT_TORCH),
    "python-3.15": Stack("3.15", "numpy coverage", ci=f"{WITHOUT_PACKAGES} {LOADING}", lacks=WITHOUT_TORCH),
    "torch-1.8": Stack(
        "3.8",
        "torch==1.8.1 numpy<1.24 torch_geometric==2.3.1",
        ci=f"{TORCH} {PYG}",
        full=f"{KERNEL} {TOOLING} {DEVICE}",
    ),
    "torch-1.10": Stack("3.8", "torch==1.10.2 numpy<1.24 setuptools<60", full=TORCH),
    "torch-1.11": Stack("3.8", "torch==1.11.0 numpy<1.24", full=TORCH),
    "torch-1.12": Stack(
        "3.8",
        "torch==1.12.1 torchvision==0.13.1 numpy<1.24 expecttest pyyaml",
        ci=f"{TORCH} {TOOLING} {REFERENCE}",
        full=f"{KERNEL} {VISION} {DEVICE} tests/cli",
        harmless=SAMPLES,
    ),
    "torch-1.13": Stack("3.9", "torch==1.13.1 numpy<2", full=TORCH),
    "torch-2.0": Stack("3.10", "torch==2.0.1 numpy<2 setuptools", full=TORCH),
    "torch-2.1": Stack("3.10", "torch==2.1.2 numpy<2 setuptools", full=TORCH),
    "torch-2.3": Stack(
        "3.11",  # Its compiler refuses Python 3.12.
        "torch==2.3.1 torchvision==0.18.1 numpy<2 torch_geometric==2.5.3 setuptools",
        full=f"{TORCH} {KERNEL} {PYG} {VISION} {DEVICE}",
    ),
    "torch-2.6": Stack("3.12", "torch==2.6.0 numpy<2 setuptools", full=TORCH),
    "torch-2.13": Stack(
        "3.11",
        "torch==2.13.0 numpy==2.4.6 torch_geometric==2.8.1 lightning-fabric==2.6.6 ipykernel",
        ci=f"{KERNEL} {PYG} tests/harmless/test_deployments.py",
        full=f"{TORCH} {DEVICE}",
    ),
    "torch-2.16": Stack(
        "3.12",
        "torch==2.16.0 torchvision==0.29.2 triton==3.9.0 torch_geometric==2.8.1 numpy==2.5.5 scipy==1.16.2 "
        "pillow==11.0.0 pygame==2.6.1 pyyaml requests tqdm setuptools==84.2.1 expecttest onnx onnxscript "
        "cloudpickle ipython coverage pandas==3.0.6",
        ci=f"{TORCH} {PYG} {VISION} {TOOLING} {REFERENCE} {LIBRARIES} {TRITON} {DEVICE} {COMMANDS} tests/era",
        full=KERNEL,
        harmless=f"{SAMPLES} tests/harmless/test_numpy_suite.py",
    ),
    "ecosystem": Stack(
        "3.12",
        "torch==2.16.0 torchvision==0.29.2 torchaudio==2.11.1 torch_geometric==2.8.1 numpy==2.5.5 scipy==1.18.1 "
        "pandas==3.1.2 scikit-learn==1.10.0 scikit-image==0.26.0 pillow==13.0.0 matplotlib==3.11.2 networkx==3.7 "
        "pyyaml==6.0.5 librosa==1.0.1 h5py==3.16.0 pytorch-lightning==2.6.6 lightning==2.6.6 transformers==5.27.1 "
        "timm==1.0.32 soundfile tensorboard openpyxl setuptools==84.2.1",
        ci="tests/ecosystem tests/missing",
        full="tests/contract",
    ),
    # With compilers. `make gpu` runs tests/gpu here on a GPU, and CI runs the same tests on the CPU.
    "gpu": Stack(
        "3.12",
        "torch==2.16.0 torchvision==0.29.2 torch_geometric==2.8.1 numpy==2.5.5 pandas==3.1.2 easydict==1.13 "
        "cuda-toolkit[nvcc,cccl,crt,nvvm]==13.2.* cython==3.3.2 ninja==1.13.2 setuptools==84.2.1",
        ci="tests/gpu tests/extensions",
    ),
    # What `compatshim setup` moves compiled packages forward to.
    "ecosystem-2024": Stack(
        "3.11",
        "torch==2.3.1 torchvision==0.18.1 torchaudio==2.3.1 torch_geometric==2.5.3 numpy==1.26.4 scipy==1.13.1 "
        "pandas==2.2.2 scikit-learn==1.5.0 scikit-image==0.23.2 pillow==10.3.0 matplotlib==3.9.0 networkx==3.3 "
        "pyyaml==6.0.1 librosa==0.10.2.post1 h5py==3.11.0 pytorch-lightning==2.2.5 lightning==2.2.5 "
        "transformers==4.41.2 timm==1.0.3 soundfile openpyxl setuptools==70.0.0",
        full="tests/ecosystem tests/contract",
    ),
    # On torch 2.16, timm and PyG do not import without the shim, which leaves nothing to compare with.
    "current-libraries": Stack(
        "3.12", "torch==2.13.0 torchvision transformers timm lightning accelerate torch_geometric", harmless=CURRENT
    ),
    "mxnet-1.9": Stack("3.8", "mxnet==1.9.1 numpy<1.24", full=MXNET, lacks=WITHOUT_TORCH),
    "mxnet-1.9-numpy-1.26": Stack("3.12", "mxnet==1.9.1 numpy==1.26.4", ci=MXNET, lacks=WITHOUT_TORCH),
    "mxnet-1.9-numpy-2": Stack("3.12", "mxnet==1.9.1", full=MXNET, lacks=WITHOUT_TORCH, forced="numpy==2.5.5"),
    "mxnet-2.0": Stack("3.8", "mxnet==2.0.0b1 numpy<1.24", full=MXNET, lacks=WITHOUT_TORCH),
    "pyg-1.7.2": Stack(
        "3.8",
        "torch==1.8.1 numpy<1.24 setuptools wheel ninja scipy torch_geometric==1.7.2 psutil pyyaml yacs",
        full=f"{PYG} tests/patches/test_pyg_2_compiled.py tests/contract",
        compiled="torch_scatter==2.0.8 torch_sparse==0.6.12",
    ),
}

#: Too old for the shim. They only record what the rebuilt functions are compared with.
RECORDERS = {
    "torch-1.1": Stack("3.7", "torch==1.1.0"),
    "torch-1.4": Stack("3.7", "torch==1.4.0 torchvision==0.5.0 numpy==1.18.5 pillow<7.1"),
    "torch-1.7": Stack("3.8", "torch==1.7.1 numpy<1.24"),
}
