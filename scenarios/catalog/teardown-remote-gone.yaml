apiVersion: seatrial.dev/v1
kind: Scenario
name: teardown-remote-gone
about: A remote cluster that no longer exists does not hold up a teardown.
needs: [remote-teardown]
steps:
  - create: 3
  - settle
  - remote: gone
  - delete: background
