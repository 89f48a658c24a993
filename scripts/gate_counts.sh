#!/usr/bin/env bash
# Gates the working tree's hash kernels against the last commit, on this machine and, after
# `make arm`, for aarch64. It counts instructions, so noise cannot fail it.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

if ! git rev-parse --quiet --verify HEAD:pqbatch.toml >/dev/null 2>&1; then
  echo "skipped: the gate needs a git checkout"
  exit
fi
export PQBATCH_CACHE=$PWD/build/gate
export PATH=$PATH:$PWD/.venv/bin # set-up may have unpacked the tools for ARM there
gate=(.venv/bin/pqbatch regress HEAD --metric instructions --only keccak-f1600 --only sha256-block)
"${gate[@]}"
[ ! -d harness/pqbatch/native/aarch64 ] || "${gate[@]}" --target aarch64
