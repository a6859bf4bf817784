apiVersion: seatrial.dev/v1
kind: Scenario
name: scheduler-named
about: A scheduler that is named later reaches the pods.
steps:
  - create: 1
  - settle
  - set: {path: spec.schedulerName, value: "st4613a"}
