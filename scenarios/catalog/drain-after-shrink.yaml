apiVersion: seatrial.dev/v1
kind: Scenario
name: drain-after-shrink
about: A drain that begins before a removed member has gone keeps to the budget, and ends.
needs: [drain, scale-in]
steps:
  - create: 4
  - settle
  - hold: {member: 3, at: terminating}
  - scale: 3
  - await: {member: 3, is: terminating}
  - drain: all
  - wait: quiet
