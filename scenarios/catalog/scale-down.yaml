apiVersion: seatrial.dev/v1
kind: Scenario
name: scale-down
about: A smaller size removes the highest members, and all that was theirs.
needs: [scale-in]
steps:
  - create: 5
  - settle
  - scale: 3
