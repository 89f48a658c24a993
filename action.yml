name: pqbatch regress
description: Fails if a change makes the code that pqbatch.toml names wrong or slower.

inputs:
  base:
    description: >-
      A revision, or last-tag. By default what a pull request or a merge queue merges into, or what
      a push started from.
    default: ""
  only:
    description: Patterns of cases, one a line. By default those of pqbatch.toml.
    default: ""
  metric:
    description: time, or instructions.
    default: time
  target:
    description: aarch64 counts the ARM code under qemu; it needs the metric instructions.
    default: ""
  threshold:
    description: One threshold for every case, such as 5%. By default those of pqbatch.toml.
    default: ""
  budget:
    description: The most time for the timed rounds, such as 5m.
    default: ""
  on-inconclusive:
    description: warn, or fail.
    default: warn
  config:
    description: Another file than pqbatch.toml.
    default: ""
  token:
    description: Reads the repository, if the base must be fetched.
    default: ${{ github.token }}

outputs:
  verdict:
    description: fine, wrong, slower or inconclusive. Empty if there was no base.
    value: ${{ steps.gate.outputs.verdict }}
  results:
    description: The folder with junit.xml, regress.json, and the files for charting services.
    value: ${{ steps.gate.outputs.results }}

runs:
  using: composite
  steps:
    - name: Find the base
      id: base
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action_base.sh"'
      env:
        BASE: ${{ inputs.base }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        PREVIOUS: ${{ github.event.merge_group.base_sha || github.event.before }}
        TOKEN: ${{ inputs.token }}

    - name: Install pqbatch
      if: steps.base.outputs.commit != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action_install.sh"'
      env:
        METRIC: ${{ inputs.metric }}
        TARGET: ${{ inputs.target }}

    - name: Keep the builds
      if: steps.base.outputs.commit != ''
      uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/pqbatch-cache
        key: pqbatch-${{ runner.arch }}-${{ inputs.target || 'native' }}-${{ github.sha }}
        restore-keys: pqbatch-${{ runner.arch }}-${{ inputs.target || 'native' }}-

    - name: Check and measure
      id: gate
      if: steps.base.outputs.commit != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action_gate.sh"'
      env:
        BASE: ${{ steps.base.outputs.commit }}
        ONLY: ${{ inputs.only }}
        METRIC: ${{ inputs.metric }}
        TARGET: ${{ inputs.target }}
        THRESHOLD: ${{ inputs.threshold }}
        BUDGET: ${{ inputs.budget }}
        ON_INCONCLUSIVE: ${{ inputs.on-inconclusive }}
        CONFIG: ${{ inputs.config }}
        PQBATCH_CACHE: ${{ runner.temp }}/pqbatch-cache
