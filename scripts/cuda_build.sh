#!/usr/bin/env bash
# Builds the CUDA plug-ins, with the nvcc on the PATH or else the pinned one, and reads their
# machine code. From then on every build of this checkout keeps them up to date.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

if nvcc=$(command -v nvcc); then
  scripts/setup.sh
else
  scripts/setup.sh cuda
  nvcc=$(echo "$PWD"/.venv/lib/python3*/site-packages/nvidia/cu13/bin/nvcc)
fi
.venv/bin/cmake build -DPQBATCH_CUDA=ON -DPQBATCH_NVCC="$nvcc" >/dev/null
echo "cuda: bringing the kernels up to date with $nvcc"
scripts/setup.sh
PATH="$(dirname "$nvcc"):$PATH" .venv/bin/python scripts/cuda_sass.py \
  harness/pqbatch/native/plugins/slhdsa-cuda.so
