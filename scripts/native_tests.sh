#!/usr/bin/env bash
# Builds and runs the C++ tests, after scripts/setup.sh.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
export PATH="$PWD/.venv/bin:$PATH"

has_tests() { ninja -C build -t query native-tests >/dev/null 2>&1; }

# GoogleTest may have been installed since the build was configured.
has_tests || cmake build >/dev/null
if ! has_tests; then
  echo "skipped: the C++ tests need GoogleTest (sudo apt-get install libgtest-dev)"
  exit 0
fi
cmake --build build --target native-tests --parallel "$(nproc)"
ctest --test-dir build --output-on-failure --parallel "$(nproc)"
