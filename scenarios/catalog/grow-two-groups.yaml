apiVersion: seatrial.dev/v1
kind: Scenario
name: grow-two-groups
about: Two groups that grow at once each get their own size.
needs: [groups]
steps:
  - create: 3
  - settle
  - scale: 4
  - grow-group: second-group
