apiVersion: seatrial.dev/v1
kind: Scenario
name: rollback
about: Going back from a broken version replaces the pod that it broke.
needs: [rolling-update, rollback]
steps:
  - create: 3
  - settle
  - upgrade: broken
  - await: members.exists(m, m.state == "crashlooping")
  - upgrade: previous
