apiVersion: seatrial.dev/v1
kind: Scenario
name: stale-view-after-shrink
about: An operator that starts on an old view does not undo a shrink.
needs: [scale-in]
steps:
  - create: 3
  - settle
  - scale: 2
  - settle
  - crash-operator: {staleFor: 3s}
