#!/usr/bin/env bash
# Usage: [PREFIX=DIR] [DESTDIR=DIR] [TARGET=aarch64] scripts/install_library.sh
# Builds and installs the C libraries. It needs a compiler, make and CMake, and no Python.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

fail() {
  echo "error: $*" >&2
  exit 2
}

prefix=${PREFIX:-/usr/local}
prefix=${prefix/#\~\//$HOME/}
cmake=$PWD/.venv/bin/cmake
"$cmake" --version >/dev/null 2>&1 || cmake=$(command -v cmake) ||
  fail "the library needs CMake 3.25 or later; run this, then try again: sudo apt-get install cmake"

case ${TARGET:-$(uname -m)} in
  "$(uname -m)")
    lab=build arguments=${CMAKE_ARGS:-} toolchain=()
    settings=${CC:-}${CXX:-}${CXXFLAGS:-}${LDFLAGS:-}
    ;;
  aarch64)
    command -v aarch64-linux-gnu-g++ >/dev/null ||
      fail "there is no cross compiler; run this, then try again:" \
        "sudo apt-get install g++-aarch64-linux-gnu"
    lab=build/aarch64 arguments=${ARM_CMAKE_ARGS:-} settings=
    toolchain=(--toolchain "$PWD/cmake/aarch64.cmake")
    unset CFLAGS CXXFLAGS LDFLAGS
    ;;
  *) fail "TARGET must be aarch64 or left out, not '$TARGET'" ;;
esac

{ mkdir -p build && exec 9>build/setup.lock; } 2>/dev/null || fail "cannot write to $PWD/build"
flock 9

# The lab's own build has the kernels compiled already.
if [ -z "$settings" ] && [ -f $lab/configured ] && [ "$(cat $lab/configured)" = "$arguments" ] &&
  grep -sqxF "CMAKE_HOME_DIRECTORY:INTERNAL=$PWD" $lab/CMakeCache.txt; then
  folder=$lab
else
  folder=$lab/library-only
  wanted="$PWD $cmake $settings $arguments"
  if [ "$(cat $folder/configured 2>/dev/null)" != "$wanted" ]; then
    rm -rf $folder
    read -ra options <<<"$arguments"
    "$cmake" -S . -B $folder -DPQBATCH_LIBRARY_ONLY=ON "${toolchain[@]}" "${options[@]}"
    echo "$wanted" >$folder/configured
  fi
fi

env -u MAKEFLAGS -u MAKELEVEL "$cmake" --build $folder --target library --parallel "$(nproc)"
"$cmake" --install $folder --component library --prefix "$prefix"
