#!/bin/sh
# Writes recorded/, from the real packages. Needs micromamba and uv.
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
