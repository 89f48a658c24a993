#!/usr/bin/env bash
# Usage: scripts/lint.sh [--fix], after scripts/setup.sh test lint. It needs Rust and Go too.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
export PATH="$PWD/.venv/bin:$PATH"

mapfile -t native < <(find batching benchmarks harness library peers schemes tests \
  -path harness/pqbatch/native -prune -o \
  \( -name '*.c' -o -name '*.cpp' -o -name '*.cu' -o -name '*.h' \) -print)
rust=(harness/include/pqbatch/adapter.rs peers/*/adapter.rs)

if [ "${1:-}" = --fix ]; then
  rustfmt "${rust[@]}"
  gofmt -w peers
  ruff format .
  ruff check --fix .
  clang-format -i "${native[@]}"
  exit
fi

ruff format --check .
ruff check .
mypy
lint-imports --no-cache --no-logo
clang-format --dry-run --Werror "${native[@]}"
shellcheck run_bench.sh scripts/*.sh tests/support/*.sh tests/cuda/*.sh .ci/run

rustfmt --check "${rust[@]}"
! gofmt -d peers | grep . || exit 1
CPATH=$PWD/harness/include go -C peers/go vet
for manifest in peers/*/Cargo.toml; do
  PQBATCH_INCLUDE=$PWD/harness/include cargo clippy --quiet --locked --manifest-path "$manifest" \
    --target-dir build/clippy -- -D warnings
done

# Each file is read once for each set of flags that it is compiled with.
python scripts/tidy_jobs.py | xargs -d '\n' -n 2 -P "$(nproc)" clang-tidy --quiet \
  --extra-arg=-Wno-unknown-warning-option --extra-arg=-Qunused-arguments \
  --extra-arg=-Wno-ignored-optimization-argument -p
for plugin in tests/support/plugins/*.c harness/pqbatch/wrap/libraries/survey.c; do
  clang-tidy --quiet "$plugin" -- -Iharness/include
done
# The other C adapters need headers that only a build of their library gives.
if pkg-config --exists 'libcrypto >= 3.5'; then
  openssl=$(pkg-config --variable=includedir libcrypto)
  clang-tidy --quiet peers/openssl/adapter.c -- -Iharness/include -isystem "$openssl"
fi
