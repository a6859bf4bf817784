apiVersion: seatrial.dev/v1
kind: Scenario
name: delete-foreground
about: Under foreground deletion the operator does not make again what the garbage collector removes.
steps:
  - create: 3
  - settle
  - hold: {member: 0, at: terminating}
  - slow-dependent
  - delete: foreground
  - await: {member: 0, is: terminating}
  - wait: status
