name: veristate
description: Checks the state diagrams of a repository for deadlocks and broken requirements
inputs:
  arguments:
    description: The paths and options of `veristate check`, one on each line
    default: .
  sarif:
    description: A file to which the findings are also written, as SARIF
    default: ""
runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: echo "hash=$(cd "$GITHUB_ACTION_PATH" && find Cargo.* crates -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/veristate
        key: veristate-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH/crates/veristate" --root "$RUNNER_TEMP/veristate"
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/veristate
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - shell: bash
      env:
        ARGUMENTS: ${{ inputs.arguments }}
        SARIF: ${{ inputs.sarif }}
      run: |
        check=("$RUNNER_TEMP/veristate/bin/veristate" check)
        while read -r argument; do
          [[ -z $argument ]] || check+=("$argument")
        done <<<"$ARGUMENTS"
        [[ -z $SARIF ]] || "${check[@]}" --format sarif >"$SARIF" || true
        "${check[@]}"
