#!/usr/bin/env bash
# With no arguments: sets everything up, then checks and times the quick suite and writes a report.
# With arguments: sets up if needed, then is `pqbatch ARGS`.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")

if [ -w "$root/build" ] || { [ -w "$root" ] && [ ! -e "$root/build" ]; }; then
  "$root/scripts/setup.sh" >&2
elif [ -x "$root/harness/pqbatch/native/pqbatch-runner" ] && [ -x "$root/.venv/bin/pqbatch" ] &&
  [ -x "$root/.venv/bin/python" ]; then
  echo "setup: $root is read-only, so it is used as it was last built" >&2
else
  echo "error: $root is read-only, and has no build that you can run; run this in a copy of" \
    "your own, or have its owner run it once with a PYTHON that you can read" >&2
  exit 2
fi
if [ $# = 0 ]; then
  [ ! -e "$root/build/cuda/notice" ] || cat "$root/build/cuda/notice" >&2
  set -- run
fi
export PATH=$PATH:$root/.venv/bin # set-up may have unpacked the tools for ARM there
PQBATCH_COMMAND=$0 exec "$root/.venv/bin/pqbatch" "$@"
