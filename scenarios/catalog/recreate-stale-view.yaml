apiVersion: seatrial.dev/v1
kind: Scenario
name: recreate-stale-view
about: An operator that restarts into a view from before a resource was made again spares the new one.
steps:
  - create: 3
  - settle
  - delete: background
  - settle
  - create: 3
  - settle
  - crash-operator: {staleFor: 3s}
  - wait: status
