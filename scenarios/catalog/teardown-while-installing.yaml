apiVersion: seatrial.dev/v1
kind: Scenario
name: teardown-while-installing
about: Teardown waits for an installer that is still at work, and then removes what it made.
needs: [remote-teardown]
steps:
  - remote: installing
  - create: 3
  - await: {remote: installing}
  - delete: background
  - wait: quiet
