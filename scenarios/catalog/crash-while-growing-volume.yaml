apiVersion: seatrial.dev/v1
kind: Scenario
name: crash-while-growing-volume
about: A volume growth that a crash interrupts is finished afterwards.
needs: [volume-resize]
steps:
  - create: 3
  - settle
  - crash-operator: {afterWrites: 1}
  - change: grow-volume
