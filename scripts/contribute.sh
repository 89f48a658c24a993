#!/usr/bin/env bash
# For the workflow contribute.yml: runs `reproduce` on one of GitHub's Ubuntu machines.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

sudo apt-get update -qq
sudo apt-get install -y -qq g++ python3-venv libgmp-dev
./run_bench.sh reproduce --out results/runs/arm
