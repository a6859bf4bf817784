apiVersion: seatrial.dev/v1
kind: Scenario
name: reverse-scale-down-past
about: Growing past the old size while a member is leaving replaces that member, and adds the others.
needs: [scale-in, decommission]
steps:
  - create: 3
  - settle
  - hold: {member: 2, at: leaving}
  - scale: 2
  - await: {member: 2, is: leaving}
  - scale: 4
