apiVersion: seatrial.dev/v1
kind: Scenario
name: stale-view-after-orphan-delete
about: An operator that starts on an old view leaves orphaned children alone.
steps:
  - create: 1
  - settle
  - delete: orphan
  - settle
  - crash-operator: {staleFor: 3s}
