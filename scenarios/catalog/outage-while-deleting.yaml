apiVersion: seatrial.dev/v1
kind: Scenario
name: outage-while-deleting
about: A teardown that an API server outage interrupts is finished afterwards.
steps:
  - create: 3
  - settle
  - api-outage: {for: 3s}
  - delete: background
