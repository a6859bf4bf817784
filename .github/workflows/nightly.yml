name: Nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      cells: {description: "Cells, such as kind or *-1.37 (default: all)", type: string}
      seed: {description: "The seed of an earlier night (default: a fresh one)", type: string}
permissions:
  contents: read
concurrency: nightly

jobs:
  matrix:
    uses: ./.github/workflows/matrix.yml
    with:
      cells: ${{ inputs.cells || '' }}
      seed: ${{ inputs.seed || '' }}
