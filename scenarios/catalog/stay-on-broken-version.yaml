apiVersion: seatrial.dev/v1
kind: Scenario
name: stay-on-broken-version
about: A rollout that is stuck on a broken version never moves on to the next member.
needs: [rolling-update, rollback]
steps:
  - create: 3
  - settle
  - upgrade: broken
  - await: members.exists(m, m.state == "crashlooping")
  - wait: long
  - upgrade: previous
