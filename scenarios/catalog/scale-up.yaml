apiVersion: seatrial.dev/v1
kind: Scenario
name: scale-up
about: A larger size adds members to the running cluster.
steps:
  - create: 3
  - settle
  - scale: 5
