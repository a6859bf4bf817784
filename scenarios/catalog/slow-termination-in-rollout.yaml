apiVersion: seatrial.dev/v1
kind: Scenario
name: slow-termination-in-rollout
about: A pod that is slow to stop counts as down, and the rollout waits for it.
needs: [rolling-update]
steps:
  - create: 3
  - settle
  - hold: {member: 2, at: terminating}
  - upgrade: next
  - await: {member: 2, is: terminating}
  - wait: quiet
