apiVersion: seatrial.dev/v1
kind: Scenario
name: primary-killed
about: When the primary's pod is deleted, twice over, clients get one primary again.
needs: [primary]
steps:
  - create: 3
  - settle
  - kill-pod: {member: primary}
  - settle
  - kill-pod: {member: primary}
