apiVersion: seatrial.dev/v1
kind: Scenario
name: regrow-before-cleanup
about: Growing again while a departed member's pod is still going never reuses its volume.
needs: [scale-in, decommission]
steps:
  - create: 3
  - settle
  - hold: {member: 2, at: terminating}
  - scale: 2
  - await: {member: 2, is: terminating}
  - scale: 3
  - wait: quiet
