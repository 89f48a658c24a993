#!/usr/bin/env bash
# With no arguments: sets everything up, then checks and times the quick suite and writes a report.
# With arguments: sets up if needed, then is `pqbatch ARGS`.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")

"$root/scripts/setup.sh" >&2
[ $# -gt 0 ] || set -- run
PQBATCH_COMMAND=$0 exec "$root/.venv/bin/pqbatch" "$@"
