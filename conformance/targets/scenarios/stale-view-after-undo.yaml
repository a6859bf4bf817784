apiVersion: seatrial.dev/v1
kind: Scenario
name: stale-view-after-undo
about: An operator that starts on an old view does not bring back a field that was removed.
steps:
  - create: 1
  - settle
  - set: {path: spec.tolerations, value: [{"effect":"NoSchedule","key":"st0146a","operator":"Exists"}]}
  - unset: spec.tolerations
  - settle
  - crash-operator: {staleFor: 3s}
