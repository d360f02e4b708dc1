#!/bin/sh
# Writes recorded/, from the real packages. Needs micromamba, uv and git, and no CUDA toolkit in sight.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

record() { # program, recording, interpreter
    (cd "$(mktemp -d -p "$work")" && "$3" "$here/programs/$1.py") >"$here/recorded/$2.json"
}

micromamba create -q -y -p "$work/compiled" -c conda-forge python=3.12 'pytorch=2.7.1=cpu*' pytorch_scatter=2.1.2 \
    pytorch_sparse=0.6.18 pytorch_cluster=1.6.3 pandas scikit-learn jinja2 pyparsing psutil requests tqdm pyyaml six yacs
python=$work/compiled/bin/python
record extensions extensions "$python"

# Old PyG has other faults on this torch, so the shim is on. It supplies nothing that is installed.
uv pip install -q --python "$python" "$here/../.."
for release in 1.7.2 2.0.4 2.2.0; do
    uv pip install -q --python "$python" --no-deps "torch_geometric==$release"
    COMPATSHIM=1 record old_pyg "pyg-$release" "$python"
done

uv venv -q --python 3.8 "$work/old"
uv pip install -q --python "$work/old" setuptools==69.5.1
record setuptools_runtime setuptools_runtime "$work/old/bin/python"
SETUPTOOLS_USE_DISTUTILS=stdlib record standard_library standard_library "$work/old/bin/python"

for pair in 1.2.0:1.1.0 1.4.0:1.4.0; do
    uv venv -q --clear --python 3.7 "$work/old"
    uv pip install -q --python "$work/old" "torch==${pair#*:}" numpy setuptools wheel pytest-runner
    uv pip install -q --python "$work/old" --no-build-isolation "torch_scatter==${pair%:*}"
    record scatter_1 "scatter-${pair%:*}" "$work/old/bin/python"
done
uv pip install -q --python "$work/old" tensorflow==1.15.5 'protobuf<3.21'
record tensorflow_1 tensorflow_1 "$work/old/bin/python"

# apex's Python parts insist on CUDA tensors, and work on the CPU once they no longer ask.
git clone -q https://github.com/NVIDIA/apex "$work/apex"
git -C "$work/apex" checkout -q ebcd7f08
sed -i -E 's/torch\.cuda\.(\w+Tensor)/torch.\1/g' "$work"/apex/apex/amp/*.py "$work"/apex/apex/fp16_utils/*.py
sed -i -E 's/not \w+\.is_cuda/False/' "$work/apex/apex/amp/_initialize.py"
uv venv -q --clear --python 3.8 "$work/old"
uv pip install -q --python "$work/old" torch==1.12.1 'numpy<1.24'
PYTHONPATH=$work/apex record mixed_precision mixed_precision "$work/old/bin/python"
