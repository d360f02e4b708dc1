#!/bin/sh
# Runs the kernel where this CPU cannot: NEON under an emulator, and the body at AVX-512's vector width.
# Needs Debian's g++, g++-aarch64-linux-gnu and qemu-user.
set -eu
tests=$(cd "$(dirname "$0")" && pwd)
csrc=$tests/../../compatshim/kernel/cpu/csrc
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

build() {
    find "$csrc" -name '*.cpp' ! -name module.cpp -exec "$@" -std=c++17 -O2 -ffp-contract=fast -fno-strict-aliasing \
        -fno-trapping-math -pthread -I "$csrc" -o "$work/check" "$tests/cross_check.cpp" {} +
}

echo "aarch64, under qemu"
build aarch64-linux-gnu-g++ -static -Wl,--no-warnings
qemu-aarch64 "$work/check"

echo "this machine, with the portable build widened"
build g++ -DCOMPATSHIM_PORTABLE_BYTES=64 -Wno-psabi
"$work/check"
