#!/usr/bin/env bash
# Does all that needs a card, and leaves one archive in GPU_OUT (results/runs). Runs from a bundle,
# with PYTHON (python3), or from a checkout after `make cuda`. Steps go from most to least needed.
# One that takes half of GPU_SECONDS (540) is stopped, and so is whatever is left after all of it.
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
seconds=${GPU_SECONDS:-540}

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

is_stopped() { [ "$1" = 124 ] || [ "$1" = 137 ]; }

# in_time NAME COMMAND...
in_time() {
  local log=$out/logs/$1.txt left=$((seconds - SECONDS))
  shift
  echo "$*" >"$log"
  [ "$left" -gt 0 ] || return 124
  left=$((left < seconds / 2 ? left : seconds / 2))
  timeout --signal INT --kill-after 5 "$left" "$@" >>"$log" 2>&1
}

# step NAME ARGUMENTS-OF-PQBATCH...
step() {
  local name=$1 status=0
  shift
  in_time "$name" "${pqbatch[@]}" "$@" || status=$?
  if is_stopped "$status"; then
    note stopped "$name: out of time"
  elif [ "$status" != 0 ]; then
    note failed "$name: see logs/$name.txt"
  elif grep -qs -e '^skipped' -e ',cuda,.*,skipped,' "$out/logs/$name.txt" "$out/$name/summary.csv"
  then
    note failed "$name: some cases were skipped"
  else
    note ok "$name (done at $SECONDS s)"
  fi
}

# sanitize TOOL PRIMITIVE LEVEL: one keygen, sign and verify. A tool that has not attached lets the
# program succeed, so it must itself say that it found nothing, and say nothing else.
sanitize() {
  local name=$1-$2-$3 status=0 said
  local log=$out/logs/$name.txt
  in_time "$name" compute-sanitizer --tool "$1" --target-processes all \
    "${pqbatch[@]}" kat generate "$2/cuda" --count 1 --knob "level=$3" --timeout 60s || status=$?
  said=$(sed -n 's/^========= *//p' "$log" | grep -vx -e COMPUTE-SANITIZER -e '' || true)
  if [ "$status" = 127 ]; then
    note skipped "$name: compute-sanitizer is not installed"
  elif grep -qi 'device not supported' <<<"$said"; then
    note skipped "$name: compute-sanitizer does not support this machine"
  elif is_stopped "$status"; then
    note stopped "$name: out of time"
  elif [ -z "$said" ] || grep -qE 'before first instrumented|No attachable' <<<"$said"; then
    note failed "$name: compute-sanitizer did not attach; see logs/$name.txt"
  elif [ "$status" = 0 ] && grep -q '^sm = ' "$log" &&
    ! grep -qvE '^(ERROR|RACECHECK) SUMMARY: 0 (errors|hazards)' <<<"$said"; then
    note ok "$name (done at $SECONDS s)"
  else
    note failed "$name: see logs/$name.txt"
  fi
}

# Checks are not timed, so a few share the card, if it lets them.
most_at_once=$(($(nproc) < 12 ? $(nproc) : 12))
if grep -qi exclusive <(nvidia-smi --query-gpu=compute_mode --format=csv 2>&1); then
  most_at_once=1
fi
beside() {
  [ "$(jobs -pr | wc -l)" -lt "$most_at_once" ] || wait -n
  "$@" &
}

timed() { step "$1" "${@:2}" --out "$out/$1"; }

nvidia-smi -q >"$out/logs/nvidia-smi.txt" 2>&1 || true

# No time means anything unless these pass. The known answers need no reference on the CPU.
beside step check check slh-dsa-sha2-128f/cuda --knob level=auto
beside step hashes check 'sha*-block/cuda' keccak-f1600/cuda
for primitive in {slh-dsa,sphincs}-{sha2,shake}-{128,192,256}{f,s}; do
  beside step "answer-$primitive" kat generate "$primitive/cuda" --format nistkat
done
wait

# The speed targets. The sweep times the raw hash rate too, and the paper has the ladder of latency.
timed sweep run slh-dsa-sha2-128f/cuda --op keygen,sign,verify --batch 1,256,16384 --budget 50s
timed papers reproduce sphincs-gpu --quick --budget 75s
if [ -f "$out/sweep/summary.csv" ] && [ -f "$out/papers/summary.csv" ]; then
  "$python" "$root/scripts/gpu_targets.py" "$out" | tee "$out/targets.txt" ||
    note failed "the table of targets"
fi

beside sanitize memcheck sphincs-sha2-192f auto
beside sanitize memcheck sphincs-shake-128f auto
beside sanitize racecheck sphincs-sha2-128f auto
beside sanitize synccheck sphincs-sha2-128f 4
wait

timed tune tune slh-dsa-sha2-128f/cuda --op keygen --batch 65536 --knob level=0 \
  --knob blocks=128,256,512 --knob threads=32,64,128,256 --budget 35s

beside step levels check 'sphincs-sha2-128f/cuda' --knob level=0,1,2,3,4 --batch 3
beside step levels-shake check 'sphincs-shake-128f/cuda' --knob level=auto,4 --batch 3
beside step merges check sphincs-sha2-256f/cuda --knob merge=halving,single --batch 3
beside step tall-trees check slh-dsa-sha2-128s/cuda --knob level=auto --batch 2
wait
timed ladder run slh-dsa-sha2-128f/cuda --op sign --batch 1 --knob level=1,2,3,4 --budget 15s
timed others run slh-dsa-{sha2-192f,shake-128f}/cuda --op sign --batch 4096 --budget 25s

tar -C "$(dirname "$out")" -czf "$out.tar.gz" "$(basename "$out")"
echo "Saved $out.tar.gz after $SECONDS s."
! grep -qE '^(failed|stopped)' "$out/steps.txt"
