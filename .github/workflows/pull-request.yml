name: Pull request
on:
  pull_request:
  # A pull request can read only the caches of its own branch and of main.
  push:
    branches: [main]
permissions:
  contents: read
concurrency:
  group: pull-request-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - id: setup
        uses: ./.github/actions/setup
        with: {control-plane: test}
      - run: .ci/run
      - if: steps.setup.outputs.key != ''
        uses: actions/cache/save@v5
        with:
          path: ~/.cache/seatrial/kubernetes
          key: ${{ steps.setup.outputs.key }}

  matrix:
    uses: ./.github/workflows/matrix.yml
    # With a fixed seed, a pull request is not blamed for an old bug that a new seed finds.
    with: {cells: pull-request, seed: "1", budget: 1m}
