apiVersion: seatrial.dev/v1
kind: Scenario
name: election-in-rollout
about: A member that is elected in the middle of a rollout hands over before its restart.
needs: [rolling-update]
steps:
  - create: 3
  - settle
  - crashloop: {member: 0}
  - upgrade: next
