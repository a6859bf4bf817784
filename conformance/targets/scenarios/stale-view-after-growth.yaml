apiVersion: seatrial.dev/v1
kind: Scenario
name: stale-view-after-growth
about: An operator that starts on an old view does not undo a growth.
steps:
  - create: 1
  - scale: 2
  - settle
  - crash-operator: {staleFor: 3s}
