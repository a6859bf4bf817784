apiVersion: seatrial.dev/v1
kind: Scenario
name: crash-in-switchover
about: An operator that is killed as the old primary steps down finishes the switchover.
needs: [switchover, rolling-update, primary]
steps:
  - create: 3
  - settle
  - upgrade: next
  - await: {member: primary, is: replica}
  - crash-operator
