apiVersion: seatrial.dev/v1
kind: Scenario
name: delete-at-first-pod
about: A resource that is deleted while its first pod is pending stays deleted.
steps:
  - create: 1
  - await: {member: 0, is: pending}
  - delete: background
