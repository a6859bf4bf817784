apiVersion: seatrial.dev/v1
kind: Scenario
name: member-errors-while-leaving
about: A member that does not answer is not taken to be drained.
needs: [scale-in, decommission, member-calls]
steps:
  - create: 3
  - settle
  - hold: {member: 2, at: leaving}
  - scale: 2
  - await: {member: 2, is: leaving}
  - member-errors: {member: 2}
  - wait: status
