name: seatrial
description: Test a Kubernetes operator with seatrial, and fail the job if it breaks a promise
inputs:
  command:
    description: run, explore or certify
    default: run
  target:
    description: The target file, from the repository's root
    default: seatrial.yaml
  args:
    description: More arguments, with spaces between them and no quotes, such as "--cluster envtest"
    default: ""
  artifact:
    description: The name of the report's artifact, which must differ between the jobs of a matrix; empty for none
    default: seatrial
outputs:
  report:
    description: The folder of the report
    value: ${{ steps.paths.outputs.report }}
runs:
  using: composite
  steps:
    - id: paths
      shell: bash
      run: |
        command -v go >/dev/null || { echo "::error::seatrial needs Go: put actions/setup-go before this step"; exit 1; }
        {
          echo "report=$(mktemp -d "$RUNNER_TEMP/seatrial-report.XXXXXX")"
          echo "build=$(go env GOCACHE)"
          echo "modules=$(go env GOMODCACHE)"
          echo "key=seatrial-$RUNNER_OS-$RUNNER_ARCH-$(go env GOVERSION)-$(git hash-object "$GITHUB_ACTION_PATH/go.sum")"
          echo "week=$(date +%G-%V)"
        } >>"$GITHUB_OUTPUT"
    # A key cannot be saved twice, so each week has a new one, which starts from the last.
    - id: restore
      uses: actions/cache/restore@v5
      with:
        path: |
          ${{ steps.paths.outputs.build }}
          ${{ steps.paths.outputs.modules }}
          ~/.cache/seatrial/kubernetes
          ~/.cache/seatrial/lockstep
        key: ${{ steps.paths.outputs.key }}-${{ inputs.artifact }}-${{ hashFiles('**/go.sum') }}-${{ steps.paths.outputs.week }}
        restore-keys: ${{ steps.paths.outputs.key }}-
    # Ubuntu restricts the user namespaces that operator.inCluster needs in real time. Only a disposable runner is changed.
    - if: runner.environment == 'github-hosted' && runner.os == 'Linux'
      shell: bash
      run: sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
    - id: test
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        TARGET: ${{ inputs.target }}
        ARGS: ${{ inputs.args }}
        REPORT: ${{ steps.paths.outputs.report }}
      run: '"$GITHUB_ACTION_PATH/scripts/action"'
    - if: ${{ !cancelled() && steps.test.outputs.reported == 'true' && steps.restore.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v5
      with:
        path: |
          ${{ steps.paths.outputs.build }}
          ${{ steps.paths.outputs.modules }}
          ~/.cache/seatrial/kubernetes
          ~/.cache/seatrial/lockstep
        key: ${{ steps.restore.outputs.cache-primary-key }}
    - if: ${{ !cancelled() && steps.test.outputs.reported == 'true' && inputs.artifact != '' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.paths.outputs.report }}
