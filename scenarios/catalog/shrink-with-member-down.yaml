apiVersion: seatrial.dev/v1
kind: Scenario
name: shrink-with-member-down
about: A member that is down is not removed until it has come back and left.
needs: [scale-in, decommission]
steps:
  - create: 3
  - settle
  - crashloop: {member: 2}
  - await: {member: 2, is: crashlooping}
  - scale: 2
  - wait: quiet
