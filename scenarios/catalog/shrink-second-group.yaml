apiVersion: seatrial.dev/v1
kind: Scenario
name: shrink-second-group
about: A smaller size removes members of that group alone.
needs: [groups, scale-in]
steps:
  - create: 3
  - settle
  - grow-group: second-group
  - settle
  - shrink-group: second-group
