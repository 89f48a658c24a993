#!/usr/bin/env bash
# Usage: scripts/constant_time.sh [--all], after scripts/setup.sh.
# Follows the secrets of the built-in implementations; see docs/check-your-code.md.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

if [ "$(uname -m)" != x86_64 ]; then
  echo "skipped: secrets are followed on x86-64 only"
  exit
fi

# It fails if it shows nothing, so each line has some code that needs neither AVX-512 nor SHA-NI.
follow() { .venv/bin/pqbatch check --constant-time "$@"; }

# `[aps]*` is avx2, avx512, portable and shani, and not CUDA.
if [ "${1:-}" != --all ]; then
  follow ml-kem-768 saber saber-gost 'keccak-f1600/[aps]*' 'sha*-block/[aps]*' --batch 1,9
  follow x25519 --op keygen-a,agree-a --batch 1,9
  follow x25519mlkem768 --op encaps --batch 3
  follow ml-dsa-44 --knob hedged=1 --batch 1,5
  follow 'fp*-p434/*'{portable,mulx,ifma} --knob inversion=divsteps --batch 9
  follow sike-p434/{mulx,ifma-x8} --knob batch_inversions=1 --batch 1
  follow slh-dsa-sha2-128f/{portable,shani} --knob hedged=1 --op keygen,sign --batch 1
  exit
fi

follow 'ml-kem-*' 'x25519*' 'ml-dsa-*' '*saber*' 'keccak-f1600/[aps]*' 'sha*-block/[aps]*'
follow 'fp*/*'{portable,mulx} --knob inversion=divsteps,fermat --batch 3
follow 'fp*/*ifma' 'fp*-p434/*portable' --knob inversion=divsteps,fermat --batch 9
follow 'si*-p*' yoo-p434 --knob batch_inversions=1 --batch 1
follow yoo-p751 --knob batch_inversions=1 --op keygen --batch 1
follow 'slh-dsa-sha2-128f/[aps]*' --batch 2 --knob hedged=1
follow 'slh-dsa-*f/[aps]*' --knob hedged=1 --op keygen,sign --batch 1
follow 'sphincs-*f/[aps]*' --op keygen,sign --batch 1
follow 'slh-dsa-*s/[aps]*' --knob hedged=1 --op keygen --batch 1
follow 'sphincs-*s/[aps]*' --op keygen --batch 1
follow 'slh-dsa-sha2-128s/[aps]*' --knob hedged=1 --op sign --batch 1
