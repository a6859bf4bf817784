# Copy this into your operator's .github/workflows/, and change the line that is marked.
name: seatrial
on:
  pull_request:
  schedule:
    - cron: "43 3 * * *"
permissions:
  contents: read

jobs:
  seatrial:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        kubernetes: ["1.34", "1.35"]
    env:
      TARGET: seatrial.yaml # change: your target file
      KUBERNETES: ${{ matrix.kubernetes }}
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version: stable}
      - uses: actions/cache@v5
        with:
          path: ~/.cache/seatrial/kubernetes
          key: seatrial-kubernetes-${{ matrix.kubernetes }}
      - run: go install github.com/seatrial/seatrial/cmd/seatrial@latest
      # seatrial builds the target's operator.build by itself. With operator.command, build that program here.
      - name: Run the catalog
        run: seatrial run --target "$TARGET" --cluster envtest --kubernetes "$KUBERNETES" --out reports/run
      - name: Search with a fresh seed
        if: ${{ !cancelled() && github.event_name == 'schedule' }}
        run: seatrial explore --target "$TARGET" --kubernetes "$KUBERNETES" --seed "$GITHUB_RUN_NUMBER" --budget 20m --out reports/search
      - if: ${{ !cancelled() }}
        run: cat reports/*/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: seatrial-${{ matrix.kubernetes }}
          path: reports
