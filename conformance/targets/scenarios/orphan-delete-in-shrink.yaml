apiVersion: seatrial.dev/v1
kind: Scenario
name: orphan-delete-in-shrink
about: An operator makes no child for a resource that was deleted in the middle of a shrink.
steps:
  - create: 2
  - settle
  - scale: 1
  - await: {writes: 4}
  - delete: orphan
