apiVersion: seatrial.dev/v1
kind: Scenario
name: outage-while-shrinking
about: A decommission that an API server outage interrupts is finished afterwards.
needs: [scale-in, decommission]
steps:
  - create: 3
  - settle
  - hold: {member: 2, at: leaving}
  - scale: 2
  - await: {member: 2, is: leaving}
  - api-outage: {for: 3s}
  - heal: {member: 2}
