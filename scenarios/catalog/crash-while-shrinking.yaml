apiVersion: seatrial.dev/v1
kind: Scenario
name: crash-while-shrinking
about: An operator that is killed as a shrink begins neither skips the decommission nor forgets it.
needs: [scale-in]
steps:
  - create: 3
  - settle
  - crash-operator: {afterWrites: 1}
  - scale: 2
