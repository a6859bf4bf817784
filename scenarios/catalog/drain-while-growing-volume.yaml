apiVersion: seatrial.dev/v1
kind: Scenario
name: drain-while-growing-volume
about: A drain keeps to the budget while volumes grow.
needs: [drain, volume-resize]
steps:
  - create: 3
  - settle
  - change: grow-volume
  - await: {writes: 1}
  - drain: all
