apiVersion: seatrial.dev/v1
kind: Scenario
name: drain
about: When every node is drained at once, the members go one after another, and all go in the end.
needs: [drain]
steps:
  - create: 3
  - settle
  - drain: all
