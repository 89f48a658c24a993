#!/usr/bin/env bash
# Builds and runs the C++ tests, after scripts/setup.sh; those of a cross build, under qemu.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
export PATH="$PWD/.venv/bin:$PATH"

has_tests() { ninja -C "$1" -t query native-tests >/dev/null 2>&1; }

run_tests() {
  # GoogleTest may have been installed since the build was configured.
  has_tests "$1" || cmake "$1" >/dev/null
  if ! has_tests "$1"; then
    echo "skipped: the C++ tests in $1 need GoogleTest (sudo apt-get install libgtest-dev)"
    return
  fi
  cmake --build "$1" --target native-tests --parallel "$(nproc)"
  ctest --test-dir "$1" --output-on-failure --parallel "$(nproc)"
}

run_tests build
if [ -f build/aarch64/configured ]; then
  run_tests build/aarch64
elif [ "$(uname -m)" != aarch64 ]; then
  echo "skipped: the C++ tests on aarch64 need \`make arm\`"
fi
