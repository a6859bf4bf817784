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
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod, cache: false}
      # The catalog for each pull request, and a search with a new seed each night.
      - uses: OWNER/seatrial@COMMIT # change: a copy of seatrial on GitHub that this repository may read
        with:
          command: ${{ github.event_name == 'schedule' && 'explore' || 'run' }}
          args: ${{ github.event_name == 'schedule' && format('--budget 20m --seed {0}', github.run_number) || '' }}
