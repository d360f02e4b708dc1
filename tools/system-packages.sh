#!/usr/bin/env bash
# Installs the Debian packages that the tests need. Where it may not, it names them and fails at once.
set -euo pipefail

packages=(g++ make git python3-venv xvfb xauth libgl1 libgl1-mesa-dri libglx-mesa0 libosmesa6 libegl1
  libegl-mesa0 libtcmalloc-minimal4 libjemalloc2)

if ! command -v dpkg-query >/dev/null; then
  echo "The tests need what Debian calls: ${packages[*]}" >&2
  exit 0
fi
missing=()
for package in "${packages[@]}"; do
  if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
    missing+=("$package")
  fi
done
if [[ ${#missing[@]} -eq 0 ]]; then
  exit 0
fi
if [[ $(id -u) -ne 0 ]]; then
  echo "The tests need some system packages. Run: sudo apt-get install ${missing[*]}" >&2
  exit 1
fi
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >/dev/null
