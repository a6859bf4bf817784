apiVersion: seatrial.dev/v1
kind: Scenario
name: teardown-unreachable-remote
about: Teardown waits for a remote cluster that cannot be reached, and undoes nothing meanwhile.
needs: [remote-teardown]
steps:
  - create: 3
  - settle
  - remote: unreachable
  - delete: background
  - await: {remote: called}
  - wait: quiet
