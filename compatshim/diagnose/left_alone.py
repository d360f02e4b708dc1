"""The faults that no patch mends, on purpose."""

from __future__ import annotations

from . import left_alone_libraries
from .fault import LeftAlone

__all__ = ["FAULTS", "LeftAlone"]

FAULTS = (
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
    LeftAlone(
        "torchvision_mismatch",
        fault="The installed torchvision was built for another release of torch.",
        why="Each torchvision holds machine code for exactly one torch.",
        remedy="Install the torchvision that goes with this torch, from the same index as torch.",
        command="pip install --upgrade torch=={torch} torchvision",
        symptoms=(
            r"operator torchvision::nms does not exist|Couldn't load custom C\+\+ ops|No such operator torchvision::",
            r"'torchvision' has no attribute 'extension'|torchvision/\w+\.so: undefined symbol",
            r"PyTorch and torchvision were compiled with different CUDA",
        ),
    ),
    LeftAlone(
        "torchaudio_mismatch",
        fault="The installed torchaudio was built for another release of torch.",
        why="Each torchaudio holds machine code for the torch of its own version number.",
        remedy="Install the torchaudio that goes with this torch, from the same index as torch.",
        command="pip install --upgrade torch=={torch} 'torchaudio<={torch}'",
        symptoms=(
            r"torchaudio[\w.]*\.so: undefined symbol|Could not load this library: \S*torchaudio",
            r"PyTorch and TorchAudio were compiled with different CUDA",
        ),
    ),
    LeftAlone(
        "gpu_too_new",
        fault="This build of torch has no kernels for this GPU, which is usually newer than the pinned torch.",
        why="The kernels are machine code.",
        remedy="Move the project to the newest torch. For a GPU that is too old instead, add an earlier `--torch`.",
        command="compatshim setup .",
        symptoms=(r"no kernel image is available", r"sm_\d+ is not compatible with the current PyTorch"),
    ),
    LeftAlone(
        "lightning_1",
        fault="The code is written for Lightning 1.x, whose hooks and Trainer arguments have since changed.",
        why="They decide what a training loop does, so only the release of the project's time has their meaning.",
        remedy="Let `compatshim setup .` install the release of the project's time, or try the last of 1.x:",
        command="pip install 'pytorch-lightning<2'",
        symptoms=(
            r"Support for `\w+_epoch_end` has been removed|hook was removed in v[12]\.|removed in v2\.0\.0",
            r"'Trainer' (object )?has no attribute '(add_argparse_args|from_argparse_args|parse_argparser)'",
            r"__init__\(\) got an unexpected keyword argument '(gpus|tpu_cores|distributed_backend|checkpoint_callback"
            r"|resume_from_checkpoint|progress_bar_refresh_rate|weights_summary|auto_lr_find|early_stop_callback)'",
            r"`optimizer_idx` argument|Training with multiple optimizers is only supported with manual",
            r"on_\w+_batch_(start|end)\(\) missing 1 required positional argument: 'dataloader_idx'",
            r"training_step\(\) missing 1 required positional argument: 'optimizer_idx'",
        ),
    ),
    LeftAlone(
        "gym_api",
        fault="Since gym 0.26 `reset` returns two values and `step` five, and environments have no `seed`.",
        why="Current code relies on the new form of the same calls.",
        remedy="Install a release with the old form that still builds:",
        command="pip install gym==0.23.1",
        symptoms=(
            r"env\w*\.step\(.*\n(.*\n)?.*ValueError: too many values to unpack \(expected 4",
            r"'(\w*Env\w*|TimeLimit|OrderEnforcing)' object has no attribute 'seed'",
            r"'extras_require' must be a dictionary whose values",
        ),
    ),
    LeftAlone(
        "torchtext_fields",
        fault="torchtext moved `Field` and its iterators to `torchtext.legacy` in 0.9, and removed them in 0.12.",
        why="They are a whole data pipeline, and the release that has them still installs.",
        remedy="Install the last pure-Python release. It has them in `torchtext.data`, without `legacy`:",
        command="pip install torchtext==0.6.0",
        symptoms=(
            r"torchtext\.legacy'|'(Field|BucketIterator|TabularDataset)' from 'torchtext|'torchtext\.data' has no",
        ),
    ),
    LeftAlone(
        "old_protobuf_code",
        fault="A package, often an old tensorboard, holds code generated for protobuf 3.",
        why="protobuf refuses it on purpose.",
        remedy="Upgrade the package that the traceback names, or go back to protobuf 3:",
        command="pip install 'protobuf<3.21'",
        symptoms=(r"Descriptors can ?not be created directly",),
    ),
    LeftAlone(
        "compiled_extension",
        fault="A compiled extension was built for another release of torch or NumPy.",
        why="The mismatch is in machine code, which no change in Python can mend.",
        remedy="Build it against the installed release:",
        command="pip install --force-reinstall --no-deps --no-cache-dir --no-build-isolation --no-binary :all: PACKAGE",
        symptoms=(
            r"(?<!audio\.so: )(?<!audio\.abi3\.so: )undefined symbol: _Z\w{0,12}?(3c10|2at|5torch|6caffe2)",
            r"Symbol not found: __Z\w{0,12}?(3c10|2at|5torch|6caffe2)",
            r"lib(torch|c10)\w*\.so: cannot open shared object file",
            r"numpy\.(dtype|ndarray|ufunc) size changed|numpy\._?core\.multiarray failed to import",
            r"compiled using NumPy 1\.x cannot be run in|THC/THC\w*\.h: No such file",
        ),
    ),
    *left_alone_libraries.FAULTS,
)
