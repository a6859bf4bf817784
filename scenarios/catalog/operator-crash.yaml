apiVersion: seatrial.dev/v1
kind: Scenario
name: operator-crash
about: An operator that is killed in the middle of a growth finishes it when it is back.
steps:
  - create: 3
  - settle
  - crash-operator: {afterWrites: 1}
  - scale: 5
