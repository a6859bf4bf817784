apiVersion: seatrial.dev/v1
kind: Scenario
name: shrink-during-rollout
about: A member whose pod is being replaced still leaves before it is removed.
needs: [rolling-update, scale-in, decommission]
steps:
  - create: 4
  - settle
  - hold: {member: 3, at: terminating}
  - upgrade: next
  - await: {member: 3, is: terminating}
  - scale: 3
  - wait: quiet
