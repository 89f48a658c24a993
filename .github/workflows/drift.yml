# Many changes that each pass the gate can add up to one that would not.
name: Drift since the last tag

on:
  schedule:
    - cron: "23 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  gate:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - id: gate
        uses: ./
        with:
          base: last-tag
          budget: 10m
      - if: ${{ !cancelled() && steps.gate.outputs.results != '' }}
        uses: actions/upload-artifact@v7
        with:
          name: drift-${{ matrix.runner }}
          path: ${{ steps.gate.outputs.results }}
