apiVersion: seatrial.dev/v1
kind: Scenario
name: write-lands-and-fails
about: Writes that land and are reported as failed do not upset a shrink.
needs: [scale-in]
steps:
  - create: 3
  - settle
  - api-error: {applied: true, times: 4}
  - scale: 2
