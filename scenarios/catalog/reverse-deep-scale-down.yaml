apiVersion: seatrial.dev/v1
kind: Scenario
name: reverse-deep-scale-down
about: When a shrink by several members is taken back, only the one that is leaving goes.
needs: [scale-in, decommission]
steps:
  - create: 4
  - settle
  - hold: {member: 3, at: leaving}
  - scale: 2
  - await: {member: 3, is: leaving}
  - scale: 4
  - wait: status
