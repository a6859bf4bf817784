# Runs cells of .github/matrix.yaml, a job for each, and joins their results.
name: Matrix
on:
  workflow_call:
    inputs:
      cells: {type: string, default: ""}
      seed: {type: string, default: ""}
      budget: {type: string, default: ""}
permissions:
  contents: read
env:
  FETCH: "1"
  BUDGET: ${{ inputs.budget }}

jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    outputs:
      jobs: ${{ steps.plan.outputs.jobs }}
      seed: ${{ steps.plan.outputs.seed }}
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: ./.github/actions/setup
      # This job is the first to save Go's cache, so it builds what the others need.
      - run: make build
      - id: plan
        env:
          CELLS: ${{ inputs.cells }}
          SEED: ${{ inputs.seed }}
        shell: bash
        run: make --silent nightly-plan | tee -a "$GITHUB_OUTPUT"
      - name: Keep the results of the cells that cannot run
        uses: actions/upload-artifact@v7
        with:
          name: cells-plan
          path: reports/out/nightly/cells
          if-no-files-found: ignore
          overwrite: true
          retention-days: 7

  cell:
    name: ${{ matrix.cell }}
    needs: plan
    if: needs.plan.outputs.jobs != '[]'
    runs-on: ubuntu-24.04
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.jobs) }}
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - id: setup
        uses: ./.github/actions/setup
        with:
          control-plane: ${{ matrix.cache }}
      - env:
          CELLS: ${{ matrix.cell }}
          SEED: ${{ needs.plan.outputs.seed }}
        run: make nightly
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: cells-${{ matrix.cell }}
          path: reports/out/nightly/cells
          overwrite: true
          retention-days: 7
      # A key cannot be saved twice, so a fetch that failed must not use it up.
      - id: fetched
        if: ${{ !cancelled() && steps.setup.outputs.key != '' }}
        run: if compgen -G "$HOME/.cache/seatrial/kubernetes/*/*/kube-apiserver"; then echo whole=true >>"$GITHUB_OUTPUT"; fi
      - name: Keep the control plane, even if the cell failed
        if: ${{ !cancelled() && steps.fetched.outputs.whole == 'true' }}
        uses: actions/cache/save@v5
        with:
          path: ~/.cache/seatrial/kubernetes
          key: ${{ steps.setup.outputs.key }}

  merge:
    needs: [plan, cell]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@v8
        with:
          pattern: cells-*
          merge-multiple: true
          path: reports/out/nightly/cells
      - env:
          CELLS: ${{ inputs.cells }}
        run: make nightly-merge
      - if: ${{ !cancelled() }}
        run: cat reports/out/nightly/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: report
          path: reports/out/nightly
          overwrite: true
          retention-days: 30
