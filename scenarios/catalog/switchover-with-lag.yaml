apiVersion: seatrial.dev/v1
kind: Scenario
name: switchover-with-lag
about: A rollout moves the primary away, and loses nothing, though every replica is behind.
needs: [switchover, primary, rolling-update]
steps:
  - create: 3
  - settle
  - lag: {member: 0}
  - lag: {member: 1}
  - lag: {member: 2}
  - wait: quiet
  - upgrade: next
  - wait: quiet
