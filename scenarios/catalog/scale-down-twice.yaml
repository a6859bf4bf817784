apiVersion: seatrial.dev/v1
kind: Scenario
name: scale-down-twice
about: A member that takes the ordinal of one that left is itself asked to leave when its turn comes.
needs: [scale-in, decommission]
steps:
  - create: 3
  - settle
  - scale: 2
  - settle
  - scale: 3
  - settle
  - scale: 2
