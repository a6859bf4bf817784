apiVersion: seatrial.dev/v1
kind: Scenario
name: drain-in-rollout
about: A drain and a rollout share one budget.
needs: [drain, rolling-update]
steps:
  - create: 3
  - settle
  - upgrade: next
  - await: members.exists(m, m.state == "terminating")
  - drain: all
