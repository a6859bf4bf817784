apiVersion: seatrial.dev/v1
kind: Scenario
name: crash-in-rollout
about: An operator that is killed in a rollout carries on within the budget.
needs: [rolling-update]
steps:
  - create: 3
  - settle
  - crash-operator: {afterWrites: 1}
  - upgrade: next
