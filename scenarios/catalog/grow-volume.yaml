apiVersion: seatrial.dev/v1
kind: Scenario
name: grow-volume
about: A larger volume size reaches every claim, and those of later members.
needs: [volume-resize]
steps:
  - create: 3
  - settle
  - change: grow-volume
  - settle
  - scale: 4
