apiVersion: seatrial.dev/v1
kind: Scenario
name: at-rest
about: With nothing to do, the operator writes nothing, even after a restart.
steps:
  - create: 3
  - settle
  - wait: 10s
  - crash-operator
  - settle
  - wait: 10s
