apiVersion: seatrial.dev/v1
kind: Scenario
name: operator-upgrade-in-rollout
about: A new release of the operator finishes, within the budget, the rollout that the previous one began.
needs: [operator-upgrade, rolling-update]
steps:
  - create: 3
  - settle
  - upgrade: next
  - await: {writes: 1}
  - upgrade-operator
