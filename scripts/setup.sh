#!/usr/bin/env bash
# Usage: scripts/setup.sh [test] [lint] [arm] [cuda | bundle]
# Makes the virtual environment and builds the runner and plug-ins, doing only what is out of date.
# `arm` adds the cross build, which is kept up to date from then on. So are the CUDA plug-ins,
# which `cuda` asks for even without a driver, and `bundle` for every card. Any other argument adds
# the pinned tools of requirements/NAME.txt.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

fail() {
  echo "error: $*" >&2
  exit 2
}

# Installs Debian packages as root; anyone else gets the line to copy.
need_packages() {
  local why=$1
  shift
  if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
    fail "$why; run this, then try again: sudo apt-get install $*"
  fi
  echo "setup: $why; installing $*"
  { apt-get update || true; } >>"$log" 2>&1
  DEBIAN_FRONTEND=noninteractive logged apt-get install -y --no-install-recommends "$@"
}

logged() {
  "$@" >>"$log" 2>&1 || {
    tail -n 30 "$log" >&2
    fail "\`$*\` failed; the whole output is in $PWD/$log"
  }
}

# A stamp holds what its step was last done for. A moved checkout invalidates them all.
is_current() { [ "$(cat "$1" 2>/dev/null)" = "$2" ]; }
fingerprint() { { pwd -P && cat "$@"; } | sha256sum; }

make_environment() {
  is_current .venv/made "$(pwd -P)" && .venv/bin/python -c '' 2>/dev/null && return
  local python=${PYTHON:-python3}
  "$python" -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null ||
    fail "pqbatch needs Python 3.10 or later; install it, or name it in PYTHON"
  "$python" -c 'import ensurepip' 2>/dev/null ||
    need_packages "Python cannot make virtual environments" python3-venv
  echo "setup: making .venv"
  rm -rf .venv build/{,aarch64/}{CMakeCache.txt,build.ninja}
  logged "$python" -m venv .venv
  pwd -P >.venv/made
}

install_pins() {
  local wanted
  wanted=$(fingerprint "requirements/$1.txt")
  is_current ".venv/$1.installed" "$wanted" && return
  echo "setup: installing requirements/$1.txt"
  logged .venv/bin/pip install --require-hashes -r "requirements/$1.txt"
  echo "$wanted" >".venv/$1.installed"
}

# Only the Python half: build_native puts the other where the package looks for it.
install_package() {
  local wanted
  wanted=$(fingerprint pyproject.toml)
  is_current .venv/package.installed "$wanted" && return
  SKBUILD_WHEEL_CMAKE=false SKBUILD_EDITABLE_MODE=inplace \
    logged .venv/bin/pip install --no-deps --no-build-isolation --editable .
  echo "$wanted" >.venv/package.installed
}

# unpack_benchmark BUILD-FOLDER ARCHITECTURE. Needs no root, and leaves the system's apt state alone.
unpack_benchmark() (
  local root=$PWD/$1/packages
  mkdir -p "$root/apt/lists/partial" && cd "$root/apt" || exit
  local apt=(apt-get -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD"
    -o Dir::State::status=/dev/null -o "APT::Architecture=$2" -o "APT::Architectures=$2")
  "${apt[@]}" update || true # some source may lack the architecture
  "${apt[@]}" download libbenchmark-dev '^libbenchmark[0-9]' || exit
  for package in *.deb; do
    dpkg -x "$package" "$root" || exit
  done
  rm -rf "$root/apt"
)

get_benchmark() {
  if [ "$(id -u)" = 0 ] || ! command -v dpkg >/dev/null ||
    ! unpack_benchmark build "$(dpkg --print-architecture)" >>"$log" 2>&1; then
    need_packages "Google Benchmark is neither installed nor downloadable" libbenchmark-dev
  fi
}

# Reads `asked` and `failure`, which its callers set for CUDA.
configure() {
  local options
  read -ra options <<<"${CMAKE_ARGS:-}"
  cmake -S . -B build -G Ninja -DCMAKE_MAKE_PROGRAM="$PWD/.venv/bin/ninja" -DPQBATCH_TESTS=ON \
    -DPython3_EXECUTABLE="$PWD/.venv/bin/python" -DPQBATCH_CUDA_FAILURE="${failure:-}" \
    ${asked:+-DPQBATCH_NVCC=} "${options[@]}" "${asked[@]}"
}

# All that decides whether there are CUDA plug-ins. A failure is not retried until this changes.
survey_cuda() {
  .venv/bin/python -S cmake/find_nvcc.py --survey 2>>"$log" || true
  fingerprint requirements/cuda.txt cmake/find_nvcc.py
}

give_up_cuda() {
  cp "$log" build/cuda.log
  local failure="$1 (see build/cuda.log)"
  logged configure
}

# A folder of its own, since the tools are being installed in .venv meanwhile.
install_nvcc() {
  echo "setup: installing requirements/cuda.txt"
  rm -rf build/nvcc
  if .venv/bin/pip install --require-hashes --retries 2 --target build/nvcc \
    -r requirements/cuda.txt >>"$log" 2>&1; then
    fingerprint requirements/cuda.txt >build/nvcc/installed
    logged configure
  else
    rm -rf build/nvcc
    give_up_cuda "the pinned nvcc could not be installed"
  fi
}

cached() { sed -n "s/^$1:[A-Z]*=//p" build/CMakeCache.txt 2>/dev/null; }
wants_cuda() { [[ $survey = driver* || -n $(cached PQBATCH_CUDA_FOR) ]]; }

is_cuda_settled() {
  is_current build/cuda.surveyed "$survey" &&
    [[ -e build/cuda/why-not || -x $(cached PQBATCH_NVCC) ]]
}

configure_native() {
  echo "setup: building the runner and plug-ins"
  rm -f build/cuda.surveyed
  is_current build/nvcc/installed "$(fingerprint requirements/cuda.txt)" || rm -rf build/nvcc
  if ! configure >>"$log" 2>&1; then
    ! grep -q libbenchmark-dev "$log" || get_benchmark
    logged configure
  fi
  echo "${CMAKE_ARGS:-}" >build/configured
  if wants_cuda && [ -e build/cuda/wants-pinned ]; then
    install_nvcc
  fi
  [ -e build/cuda/why-not ] || echo "setup: building the CUDA plug-ins with $(cached PQBATCH_NVCC)"
}

build_with_or_without_cuda() {
  if ! cmake --build build --parallel "$(nproc)" >>"$log" 2>&1; then
    if [ -e build/cuda/why-not ] || ! grep -qE '^(FAILED|ninja: error):.*cuda' "$log"; then
      tail -n 30 "$log" >&2
      fail "the build failed; the whole output is in $PWD/$log"
    fi
    rm -f build/cuda.surveyed
    give_up_cuda "the CUDA plug-ins did not compile"
    logged cmake --build build --parallel "$(nproc)"
  fi
}

# Said once where CUDA will be missed, and again by run_bench.sh before the quick suite.
note_missing_cuda() {
  rm -f build/cuda/notice
  if wants_cuda && [ -e build/cuda/why-not ]; then
    echo "setup: there are no CUDA plug-ins: $(cat build/cuda/why-not)" | tee build/cuda/notice
  elif [ -e build/cuda/warning ]; then
    echo "warning: $(cat build/cuda/warning)" | tee build/cuda/notice
  fi
}

build_native() {
  command -v "${CXX:-c++}" >/dev/null || command -v g++ >/dev/null ||
    command -v clang++ >/dev/null || need_packages "there is no C++ compiler" g++
  local survey asked=()
  survey=$(survey_cuda)
  [[ " $* " != *" cuda "* ]] || asked=(-DPQBATCH_CUDA_FOR=asked)
  [[ " $* " != *" bundle "* ]] || asked=(-DPQBATCH_CUDA_FOR=bundle)
  if [ ${#asked[@]} -gt 0 ]; then
    asked+=(-DPQBATCH_CUDA=ON)
    configure_native
  elif [ ! -f build/build.ninja ] || ! is_current build/configured "${CMAKE_ARGS:-}" ||
    ! is_cuda_settled; then
    configure_native
  fi
  build_with_or_without_cuda
  install_build build native
  if [ ! -e build/cuda.surveyed ]; then
    echo "$survey" >build/cuda.surveyed
    note_missing_cuda
  fi
}

# install_build BUILD-FOLDER FOLDER-IN-THE-PACKAGE
install_build() {
  logged cmake --install "$1" --prefix "$PWD/harness"
  # What an earlier build installed under another name would clash with its successor.
  for file in "$PWD/harness/pqbatch/$2"/{plugins,unbuilt}/*; do
    grep -qxF "$file" "$1/install_manifest.txt" || rm -f "$file"
  done
}

# The host's flags would not suit the cross compiler.
configure_arm() {
  local options
  read -ra options <<<"${ARM_CMAKE_ARGS:-}"
  env -u CFLAGS -u CXXFLAGS -u LDFLAGS cmake -S . -B build/aarch64 -G Ninja -DPQBATCH_TESTS=ON \
    -DCMAKE_MAKE_PROGRAM="$PWD/.venv/bin/ninja" --toolchain "$PWD/cmake/aarch64.cmake" \
    "${options[@]}"
}

get_arm_tools() {
  local missing=()
  command -v aarch64-linux-gnu-g++ >/dev/null || missing+=(g++-aarch64-linux-gnu)
  command -v qemu-aarch64 >/dev/null || missing+=(qemu-user)
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" != 0 ] && command -v apt-get >/dev/null; then
    echo "setup: unpacking ${missing[*]} in .venv"
    scripts/unpack_arm_tools.sh .venv "${missing[@]}" >>"$log" 2>&1 && return
  fi
  need_packages "the tools for ARM are missing" "${missing[@]}"
}

build_arm() {
  get_arm_tools
  if [ ! -f build/aarch64/build.ninja ] ||
    ! is_current build/aarch64/configured "${ARM_CMAKE_ARGS:-}"; then
    echo "setup: building the runner and plug-ins for aarch64"
    : >"$log"
    if ! configure_arm >>"$log" 2>&1; then
      if grep -q libbenchmark-dev "$log" && ! unpack_benchmark build/aarch64 arm64 >>"$log" 2>&1; then
        fail "Google Benchmark for aarch64 came neither from GitHub nor from apt; unpack its" \
          "source and set ARM_CMAKE_ARGS=-DFETCHCONTENT_SOURCE_DIR_BENCHMARK=DIR"
      fi
      logged configure_arm
    fi
    echo "${ARM_CMAKE_ARGS:-}" >build/aarch64/configured
  fi
  logged cmake --build build/aarch64 --parallel "$(nproc)"
  install_build build/aarch64 native/aarch64
}

install_tools() {
  local log=build/tools.log
  : >"$log"
  for pins in "$@"; do
    [[ $pins =~ ^(arm|cuda|bundle)$ ]] || install_pins "$pins"
  done
}

build_all() {
  trap 'exit 130' INT # or an interrupted step would be remembered as CUDA's failure
  build_native "$@"
  if [ "$(uname -m)" != aarch64 ] && [[ " $* " = *" arm "* || -f build/aarch64/configured ]]; then
    build_arm
  fi
}

[ "$(uname -s)" = Linux ] || fail "pqbatch runs on Linux only"
log=build/setup.log
{ mkdir -p build && exec 9>build/setup.lock; } 2>/dev/null || fail "cannot write to $PWD/build"
flock 9
: >"$log"
export PATH="$PWD/.venv/bin:$PATH"

PATH=${PATH#*:} make_environment
install_pins run
install_package
# The builds need none of the tools, so the two go on at once. A pipeline waits for both.
{ install_tools "$@" >&3 | build_all "$@"; } 3>&1
