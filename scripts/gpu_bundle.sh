#!/usr/bin/env bash
# Usage: scripts/gpu_bundle.sh [PACKAGE or WHEEL...], after scripts/cuda_build.sh.
# Packs all that gpu_check.sh needs into dist/pqbatch-gpu.tar.gz, for an offline machine that has
# Python GPU_PYTHON (3.12) with NumPy, SciPy, pandas and matplotlib.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

limit_bytes=50000000
archive=dist/pqbatch-gpu.tar.gz
python=${GPU_PYTHON:-3.12}
if [ $# = 0 ]; then
  mapfile -t needed < <(sed -n '/^dependencies = \[/,/^]/s/^  "\([a-z0-9-]*\).*/\1/p' pyproject.toml |
    grep -vxE 'matplotlib|numpy|pandas|scipy')
  set -- "${needed[@]}"
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
bundle=$work/pqbatch-gpu
mkdir -p dist "$bundle/scripts"
rm -f "$archive"

# The pinned versions, without the hashes, which would refuse any package that is not pinned.
sed -n 's/^\([a-z].*\) \\$/\1/p' requirements/run.txt >"$work/pins.txt"
machine=$(uname -m)
.venv/bin/pip install --quiet --disable-pip-version-check --no-compile --target "$bundle/python" \
  --only-binary :all: --python-version "$python" --constraint "$work/pins.txt" \
  --platform "manylinux_2_28_$machine" --platform "manylinux2014_$machine" "$@"
tar -C harness --exclude __pycache__ -c pqbatch | tar -C "$bundle/python" -x
cp LICENSE "$bundle"
cp scripts/gpu_check.sh scripts/gpu_targets.py "$bundle/scripts"
printf 'gpu-check:\n\t@scripts/gpu_check.sh\n' >"$bundle/Makefile"

tar -C "$work" -czf "$work/bundle.tar.gz" pqbatch-gpu
bytes=$(stat -c %s "$work/bundle.tar.gz")
if [ "$bytes" -ge "$limit_bytes" ]; then
  echo "error: the bundle has $bytes bytes, and the limit is $limit_bytes; name fewer wheels" >&2
  exit 2
fi
mv "$work/bundle.tar.gz" "$archive"
echo "$archive: $((bytes / 1000000)) MB. Unpack it beside a card, and run \`make gpu-check\` in it."
