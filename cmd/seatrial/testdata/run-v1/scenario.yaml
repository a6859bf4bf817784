apiVersion: seatrial.dev/v1
kind: Scenario
name: "created"
steps:
  - create: 1
