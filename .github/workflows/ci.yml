name: CI

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ci-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: .ci/run

  gate:
    name: gate (${{ matrix.name }})
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: x86-time, runner: ubuntu-24.04, metric: time, target: "" }
          - { name: arm-time, runner: ubuntu-24.04-arm, metric: time, target: "" }
          - { name: arm-instructions, runner: ubuntu-24.04, metric: instructions, target: aarch64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - id: gate
        uses: ./
        with:
          metric: ${{ matrix.metric }}
          target: ${{ matrix.target }}
      - if: ${{ !cancelled() && steps.gate.outputs.results != '' }}
        uses: actions/upload-artifact@v7
        with:
          name: gate-${{ matrix.name }}
          path: ${{ steps.gate.outputs.results }}

  # Runs once the repository's variable GPU_RUNNER holds the label of a self-hosted runner with a
  # card and nvcc. A pull request's code never runs there.
  gpu:
    if: vars.GPU_RUNNER != '' && github.event_name == 'push'
    runs-on: [self-hosted, "${{ vars.GPU_RUNNER }}"]
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: scripts/cuda_build.sh
      - run: scripts/gpu_check.sh
      - uses: ./
        with:
          only: |
            slh-dsa-sha2-128f/cuda sign batch=1024
            slh-dsa-shake-128f/cuda sign batch=1024
