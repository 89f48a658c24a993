#!/usr/bin/env bash
# The action's last step: runs the gate, puts its summary on the job's page, and sets the outputs
# `results` and `verdict`. action.yml gives the variables.
set -euo pipefail
python=$GITHUB_ACTION_PATH/.venv/bin/python
export PATH=$PATH:$GITHUB_ACTION_PATH/.venv/bin # set-up may have unpacked the tools for ARM there

results=$(mktemp -d "$RUNNER_TEMP/pqbatch-results.XXXXXX")
arguments=("$BASE" "--out=$results" "--on-inconclusive=${ON_INCONCLUSIVE:-warn}")
for name in METRIC TARGET THRESHOLD BUDGET CONFIG; do
  [ -z "${!name:-}" ] || arguments+=("--${name,,}=${!name}")
done
while read -r pattern; do
  [ -z "$pattern" ] || arguments+=("--only=$pattern")
done <<<"${ONLY:-}"

status=0
# -I keeps the repository's own Python files from being imported in place of ours.
"$python" -I -m pqbatch regress "${arguments[@]}" || status=$?
[ -f "$results/regress.json" ] || exit $((status ? status : 2))

cat "$results/summary.md" >>"$GITHUB_STEP_SUMMARY"
verdict=$("$python" -I -c 'import json, sys; print(json.load(sys.stdin)["verdict"])' \
  <"$results/regress.json")
printf 'results=%s\nverdict=%s\n' "$results" "$verdict" >>"$GITHUB_OUTPUT"
if [ "$verdict" != fine ]; then
  level=error
  [ "$status" != 0 ] || level=warning
  echo "::$level::The verdict of pqbatch regress is: $verdict. The job's summary has the cases."
fi
exit "$status"
