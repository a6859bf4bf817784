apiVersion: seatrial.dev/v1
kind: Scenario
name: drain-with-member-down
about: A drain waits for a member that is down.
needs: [drain]
steps:
  - create: 3
  - settle
  - crashloop: {member: 2}
  - await: {member: 2, is: crashlooping}
  - drain: {member: 0}
  - wait: quiet
