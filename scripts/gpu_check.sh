#!/usr/bin/env bash
# Does all that needs a card, and leaves one archive in GPU_OUT (results/runs). Runs from a bundle,
# with PYTHON (python3), or from a checkout after `make cuda`. Steps go from most to least needed,
# and whatever is still running after GPU_SECONDS (450) is stopped.
# Exit status: 0 all done, 1 a step failed or was stopped, 2 there is no card or nothing to run.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/..

if [ -d "$root/python/pqbatch" ]; then
  export PYTHONPATH=$root/python${PYTHONPATH:+:$PYTHONPATH}
  python=${PYTHON:-python3}
else
  python=$root/.venv/bin/python
fi
pqbatch=("$python" -m pqbatch)
seconds=${GPU_SECONDS:-450}

if ! probe=$("${pqbatch[@]}" check sha256-block/cuda --batch 1 2>&1); then
  echo "$probe" >&2
  echo "error: the CUDA plug-ins did not start (see above); in a checkout, run \`make cuda\`" >&2
  exit 2
elif reason=$(grep -o -m 1 'no CUDA card.*' <<<"$probe" || grep '^skipped' <<<"$probe"); then
  echo "error: $reason; nothing was run" >&2
  exit 2
fi

out=${GPU_OUT:-results/runs}/gpu-$(date +%Y%m%d-%H%M%S)
mkdir -p "$out/logs"
# Keeps the user's own plug-ins, and the table that `tune` writes, apart from this run.
export PQBATCH_PLUGINS=$out/tuned

note() { printf '%-8s%s\n' "$1" "$2" | tee -a "$out/steps.txt"; }

# in_time NAME COMMAND...
in_time() {
  local log=$out/logs/$1.txt left=$((seconds - SECONDS))
  shift
  echo "$*" >"$log"
  [ "$left" -gt 0 ] || return 124
  timeout --signal INT --kill-after 5 "$left" "$@" >>"$log" 2>&1
}

# step NAME ARGUMENTS-OF-PQBATCH...
step() {
  local name=$1 status=0
  shift
  in_time "$name" "${pqbatch[@]}" "$@" || status=$?
  if [ "$status" = 124 ] || [ "$status" = 137 ]; then
    note stopped "$name: out of time"
  elif [ "$status" != 0 ]; then
    note failed "$name: see logs/$name.txt"
  elif grep -qs -e '^skipped' -e ',skipped,' "$out/logs/$name.txt" "$out/$name/summary.csv"; then
    note failed "$name: some cases were skipped"
  else
    note ok "$name (done at $SECONDS s)"
  fi
}

# sanitize TOOL PRIMITIVE LEVEL: one keygen, sign and verify. The harness kills its runners when it
# is done, so the tool is judged by what it reports, not by its exit status alone.
sanitize() {
  local name=$1-$2-$3 status=0
  in_time "$name" compute-sanitizer --tool "$1" --target-processes all \
    "${pqbatch[@]}" kat generate "$2/cuda" --count 1 --knob "level=$3" --timeout 60s || status=$?
  if [ "$status" = 127 ] || grep -qi 'device not supported' "$out/logs/$name.txt"; then
    note skipped "$name: compute-sanitizer is missing, or does not work on this machine"
  elif grep -qE '^=+ .*(Invalid|Race reported|Barrier error|Program hit)' "$out/logs/$name.txt" ||
    ! grep -q '^sm = ' "$out/logs/$name.txt"; then
    note failed "$name: see logs/$name.txt"
  else
    note ok "$name"
  fi
}

# Checks are not timed, so a few share the card.
beside() {
  [ "$(jobs -pr | wc -l)" -lt "$(($(nproc) < 12 ? $(nproc) : 12))" ] || wait -n
  "$@" &
}

timed() { step "$1" "${@:2}" --out "$out/$1"; }

nvidia-smi -q >"$out/logs/nvidia-smi.txt" 2>&1 || true

for sets in {shake,sha2}-{192,256,128}; do
  beside step "check-${sets}s" check "*-${sets}s/cuda" --knob level=auto --batch 2
done
for sets in {shake,sha2}-{256,192,128}f; do
  beside step "check-$sets" check "*-$sets/cuda" --knob level=auto
  beside step "levels-$sets" check "sphincs-$sets/cuda" --knob level=0,1,2,3,4 --batch 3
done
beside step merges check 'sphincs-*-128f/cuda' --knob merge=halving,single --batch 3
beside step hashes check 'sha*-block/cuda' keccak-f1600/cuda
beside sanitize memcheck sphincs-sha2-192f auto
beside sanitize memcheck sphincs-shake-128f auto
beside sanitize racecheck sphincs-sha2-128f auto
beside sanitize synccheck sphincs-sha2-128f 4
wait

# Each of these times the raw hash rate too, for its floor.
timed sweep run slh-dsa-sha2-128f/cuda --op keygen,sign,verify --batch 1,16,256,4096,16384 \
  --budget 25s
timed ladder run 'slh-dsa-sha2-1[29][28]f/cuda' --op keygen,sign,verify --batch 1 \
  --knob level=auto,0,1,2,3,4 --budget 40s
timed tune tune slh-dsa-sha2-128f/cuda --op keygen --batch 65536 --knob level=0 \
  --knob blocks=32,64,128,256,512 --knob threads=32,128,256 --budget 25s
timed rates run 'sha*-block/cuda' keccak-f1600/cuda --batch 2097152 --budget 10s
timed merge run slh-dsa-sha2-192f/cuda --op keygen --batch 1 --knob level=2,3 \
  --knob merge=shared,halving,single --budget 5s
timed others run slh-dsa-{sha2-192f,sha2-256f,shake-128f}/cuda --op sign --batch 4096 --budget 15s

if [ -f "$out/sweep/summary.csv" ] && [ -f "$out/ladder/summary.csv" ]; then
  "$python" "$root/scripts/gpu_targets.py" "$out" | tee "$out/targets.txt" ||
    note failed "the table of targets"
fi
tar -C "$(dirname "$out")" -czf "$out.tar.gz" "$(basename "$out")"
echo "Saved $out.tar.gz after $SECONDS s."
! grep -qE '^(failed|stopped)' "$out/steps.txt"
