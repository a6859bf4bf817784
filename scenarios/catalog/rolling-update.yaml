apiVersion: seatrial.dev/v1
kind: Scenario
name: rolling-update
about: A new version reaches every member, one at a time.
needs: [rolling-update]
steps:
  - create: 3
  - settle
  - upgrade: next
