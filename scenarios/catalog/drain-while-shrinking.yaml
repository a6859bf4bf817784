apiVersion: seatrial.dev/v1
kind: Scenario
name: drain-while-shrinking
about: A drain keeps to the budget while a member that is leaving still runs.
needs: [drain, scale-in, decommission]
steps:
  - create: 4
  - settle
  - hold: {member: 3, at: leaving}
  - scale: 3
  - await: {member: 3, is: leaving}
  - wait: quiet
  - drain: all
  - wait: quiet
