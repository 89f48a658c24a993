# Gives the ARM claims a real machine. Commit the archive under results/reference/.
name: Reproduce the papers on ARM

on:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  reproduce:
    runs-on: ubuntu-24.04-arm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: scripts/contribute.sh
      # A wrong implementation fails the step above, and the archive then shows which it was.
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          path: results/runs/arm/*.tar.gz
          archive: false # or it would be downloaded inside a .zip
          if-no-files-found: error
