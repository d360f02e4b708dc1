#!/bin/sh
# Writes recorded/, from torch 1.4 and Cython 0.29. Needs uv and a C++ compiler.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

uv venv -q --python 3.7 old
uv pip install -q --python old torch==1.4.0 numpy==1.18.5 cython==0.29.21 setuptools
for kind in cpp cython; do
    old/bin/python "$here/programs/build_and_call.py" $kind | tail -n 1 >"$here/recorded/$kind.json"
done
