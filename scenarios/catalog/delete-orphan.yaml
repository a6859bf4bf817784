apiVersion: seatrial.dev/v1
kind: Scenario
name: delete-orphan
about: An orphan delete finishes.
steps:
  - create: 3
  - settle
  - delete: orphan
