#!/usr/bin/env bash
# The action's second step: installs what is missing on Debian or Ubuntu, and builds pqbatch in the
# action's own folder. action.yml gives the variables.
set -euo pipefail

packages=(g++ python3-venv libbenchmark-dev libgmp-dev)
parts=()
if [ -n "${TARGET:-}" ] && [ "$TARGET" != "$(uname -m)" ]; then
  packages+=(g++-aarch64-linux-gnu qemu-user)
  parts+=(arm)
elif [ "${METRIC:-}" = instructions ]; then
  packages+=(valgrind) # hosted runners seldom have hardware counters
fi

missing=()
for package in "${packages[@]}"; do
  dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
    missing+=("$package")
done
as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo)
# Without root, set-up unpacks what it can, and names what it cannot.
if [ ${#missing[@]} -gt 0 ] && command -v apt-get >/dev/null && "${as_root[@]}" true; then
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
fi
"$GITHUB_ACTION_PATH/scripts/setup.sh" "${parts[@]}"
