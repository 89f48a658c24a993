#!/usr/bin/env bash
# The action's first step: finds the commit to compare with, fetching what a shallow clone lacks, and
# sets the output `commit`, unless there is none. action.yml gives the variables.
set -euo pipefail

has() { git cat-file -e "$1^{commit}" 2>/dev/null; }
is_shallow() { [ "$(git rev-parse --is-shallow-repository)" = true ]; }
# From the object, since a shallow clone hides its oldest commit's parents from revisions.
parents() { git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p'; }

# The token reaches git alone, and no file. The empty header drops one that the checkout left.
fetch() (
  if [ -n "${TOKEN:-}" ]; then
    local key=http.$GITHUB_SERVER_URL/.extraheader
    local login
    login=$(printf 'x-access-token:%s' "$TOKEN" | base64 -w 0)
    export GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=$key GIT_CONFIG_VALUE_0='' GIT_CONFIG_KEY_1=$key \
      GIT_CONFIG_VALUE_1="Authorization: basic $login"
  fi
  git fetch --quiet "$@"
)

fetch_one() {
  if is_shallow; then fetch --depth=1 -- origin "$1"; else fetch -- origin "$1"; fi
}

fetch_history() {
  if is_shallow; then fetch --unshallow "$@"; else fetch "$@"; fi
}

head=$(git rev-parse HEAD)
mapfile -t parents < <(parents)
if [ "${BASE:-}" = last-tag ]; then
  fetch_history --tags origin "$head"
  base=$(git describe --tags --abbrev=0 2>/dev/null || true)
  base=${base:+refs/tags/$base}
elif [ -n "${BASE:-}" ]; then
  base=$BASE
  if ! git rev-parse --quiet --verify --end-of-options "$base^{commit}" >/dev/null; then
    if fetch_one "${base#origin/}" 2>/dev/null; then
      base=FETCH_HEAD
    else
      fetch_history origin "$head" # for the likes of HEAD~3
    fi
  fi
elif [ -z "${PULL_REQUEST_BASE:-}" ]; then
  # A new branch starts from no commit, and a forced push from one that may be gone.
  base=${PREVIOUS:-}
  if [ -z "$base" ] || ! { has "$base" || fetch_one "$base" 2>/dev/null; }; then
    base=${parents[0]:-}
  fi
elif [ "$head" = "$GITHUB_SHA" ] && [ ${#parents[@]} = 2 ]; then
  # GitHub's trial merge. Its first parent may be newer than the base that the event names.
  base=${parents[0]}
else
  fetch_history origin "$head" "$PULL_REQUEST_BASE"
  base=$(git merge-base "$head" "$PULL_REQUEST_BASE")
fi

if [ -z "$base" ]; then
  echo "::notice::There is no earlier commit or tag, so pqbatch compared nothing."
  exit
fi
[ "$base" != "${parents[0]:-}" ] || has "$base" || fetch_one "$base"
if ! commit=$(git rev-parse --quiet --verify --end-of-options "$base^{commit}"); then
  echo "::error::The input base names no commit, here or in origin."
  exit 2
fi
echo "commit=$commit" >>"$GITHUB_OUTPUT"
