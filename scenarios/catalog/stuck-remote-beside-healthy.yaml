apiVersion: seatrial.dev/v1
kind: Scenario
name: stuck-remote-beside-healthy
about: One resource whose remote cluster hangs does not stop work on another.
needs: [remote-teardown]
steps:
  - create: 3
  - settle
  - remote: slow
  - delete: background
  - await: {remote: called}
  - create-neighbour: 1
  - settle: neighbour
