apiVersion: seatrial.dev/v1
kind: Scenario
name: to-zero-and-back
about: Zero is a valid size, and growing from it gives a working cluster.
needs: [scale-in]
steps:
  - create: 3
  - settle
  - scale: 0
  - settle
  - scale: 3
