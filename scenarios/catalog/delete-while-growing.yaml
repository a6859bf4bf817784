apiVersion: seatrial.dev/v1
kind: Scenario
name: delete-while-growing
about: A resource that is deleted in the middle of a growth goes away whole.
steps:
  - create: 3
  - settle
  - hold: {member: 3, at: pending}
  - scale: 5
  - await: {member: 3, is: pending}
  - delete: background
