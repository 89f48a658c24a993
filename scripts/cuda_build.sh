#!/usr/bin/env bash
# Usage: scripts/cuda_build.sh [bundle]
# Builds the CUDA plug-ins, with or without a driver, and reads their machine code. From then on
# every build of this checkout keeps them up to date. `bundle` adds code for every newer card.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

scripts/setup.sh "${1:-cuda}"
if [ -e build/cuda/why-not ]; then
  [ ! build/cuda.log -nt build/cuda/found.cmake ] || tail -n 30 build/cuda.log >&2
  echo "error: $(cat build/cuda/why-not)" >&2
  exit 2
fi

nvcc=$(sed -n 's/^PQBATCH_NVCC:[A-Z]*=//p' build/CMakeCache.txt)
PATH="$(dirname "$nvcc"):$PATH"
if ! command -v cuobjdump >/dev/null || ! command -v nvdisasm >/dev/null; then
  echo "skipped: reading the machine code needs cuobjdump and nvdisasm, which $nvcc came without"
  exit
fi
.venv/bin/python scripts/cuda_sass.py harness/pqbatch/native/plugins/slhdsa-cuda.so
