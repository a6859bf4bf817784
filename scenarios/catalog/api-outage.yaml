apiVersion: seatrial.dev/v1
kind: Scenario
name: api-outage
about: A growth that an API server outage interrupts is finished afterwards.
steps:
  - create: 3
  - settle
  - hold: {member: 3, at: pending}
  - scale: 4
  - await: {member: 3, is: pending}
  - api-outage: {for: 20s}
  - heal: {member: 3}
  - scale: 5
