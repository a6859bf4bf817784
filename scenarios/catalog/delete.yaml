apiVersion: seatrial.dev/v1
kind: Scenario
name: delete
about: A deleted resource goes away, and leaves only what the target retains.
steps:
  - create: 3
  - settle
  - delete: background
