apiVersion: seatrial.dev/v1
kind: Scenario
name: rollback-unschedulable
about: A pod that no node fits holds the rollout for as long as it takes, and going back replaces it.
needs: [rolling-update, rollback]
steps:
  - create: 3
  - settle
  - upgrade: unschedulable
  - await: members.exists(m, m.state == "pending")
  - wait: long
  - upgrade: previous
