apiVersion: seatrial.dev/v1
kind: Scenario
name: drain-while-growing
about: A drain keeps to the budget while a new member starts, and after the growth.
needs: [drain]
steps:
  - create: 3
  - settle
  - hold: {member: 3, at: pending}
  - scale: 4
  - await: {member: 3, is: pending}
  - drain: all
  - wait: quiet
  - heal
  - settle
  - drain: all
