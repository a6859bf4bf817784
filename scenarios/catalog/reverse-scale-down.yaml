apiVersion: seatrial.dev/v1
kind: Scenario
name: reverse-scale-down
about: Growing again while a member is leaving ends with a fresh member in its place.
needs: [scale-in, decommission]
steps:
  - create: 3
  - settle
  - hold: {member: 2, at: leaving}
  - scale: 2
  - await: {member: 2, is: leaving}
  - scale: 3
