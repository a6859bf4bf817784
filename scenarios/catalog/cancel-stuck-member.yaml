apiVersion: seatrial.dev/v1
kind: Scenario
name: cancel-stuck-member
about: A member that never started goes without a decommission.
needs: [scale-in, cancels-scale-up]
steps:
  - create: 3
  - settle
  - hold: {member: 3, at: pending}
  - scale: 4
  - await: {member: 3, is: pending}
  - scale: 3
  - settle
