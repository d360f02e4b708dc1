#!/bin/sh
# Runs the kernel's tests on a build with AddressSanitizer and UBSan. The checkout is left as it is.
# Usage: sanitize.sh [PYTHON], a Python that has torch, pytest, hypothesis, wrapt and packaging.
set -eu
python=$("${1:-python3}" -c 'import sys; print(sys.executable)')
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cp -R "$root/compatshim" "$root/tests" "$root/pyproject.toml" "$work"
cd "$work"
rm -f compatshim/kernel/cpu/*.so
g++ -std=c++17 -O1 -g1 -ffp-contract=fast -fno-strict-aliasing -fno-trapping-math -shared -fPIC -pthread \
    -fsanitize=address,undefined -fno-sanitize-recover=all -DPy_LIMITED_API=0x03080000 \
    -I "$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')" \
    compatshim/kernel/cpu/csrc/*.cpp -ldl -o compatshim/kernel/cpu/_native.abi3.so

# libstdc++ too, or ASan cannot find the __cxa_throw that it wraps. Python itself leaks by design.
LD_PRELOAD="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)" ASAN_OPTIONS=detect_leaks=0 \
    KERNEL_TEST_EXAMPLES=${KERNEL_TEST_EXAMPLES:-400} PYTHONPATH=$work \
    "$python" -m pytest -q --capture=sys tests/kernel/test_properties.py tests/kernel/test_accuracy.py \
    tests/kernel/test_bad_input.py tests/kernel/test_threads.py
