name: Set up
description: Go with its caches, and optionally the control planes that an earlier job fetched or built
inputs:
  control-plane:
    description: A name for the control planes that the job needs; empty if it needs none
    default: ""
outputs:
  key:
    description: The key to save the control planes under; empty if there is no need
    value: ${{ steps.restore.outputs.cache-hit != 'true' && steps.key.outputs.key || '' }}
runs:
  using: composite
  steps:
    # go.mod names the oldest patch that will do, and setup-go would take exactly that.
    - uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        check-latest: true
    # Ubuntu restricts the user namespaces that operator.inCluster needs, and its tests would be skipped.
    - if: runner.os == 'Linux'
      shell: bash
      run: sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
    # conda-forge has kube-controller-manager, which takes a quarter of an hour to build.
    - if: inputs.control-plane != ''
      uses: mamba-org/setup-micromamba@v3
      with:
        init-shell: none
    # Each month starts afresh, and so picks up new patch releases.
    - if: inputs.control-plane != ''
      id: key
      shell: bash
      env:
        NAME: ${{ inputs.control-plane }}
      run: echo "key=kubernetes-$RUNNER_OS-$RUNNER_ARCH-$NAME-$(date +%Y-%m)" >>"$GITHUB_OUTPUT"
    - if: inputs.control-plane != ''
      id: restore
      uses: actions/cache/restore@v5
      with:
        path: ~/.cache/seatrial/kubernetes
        key: ${{ steps.key.outputs.key }}
