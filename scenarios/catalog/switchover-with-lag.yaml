apiVersion: seatrial.dev/v1
kind: Scenario
name: switchover-with-lag
about: A rollout moves the primary away, and loses nothing, though every replica is behind.
needs: [switchover, primary, rolling-update]
steps:
  - create: 3
  - settle
  - lag: {member: replica}
  - lag: {member: last-replica}
  - wait: quiet
  - upgrade: next
  - wait: quiet
