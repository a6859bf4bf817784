apiVersion: seatrial.dev/v1
kind: Scenario
name: api-restart
about: A growth survives a restart of the API server.
steps:
  - create: 3
  - settle
  - scale: 4
  - api-restart
  - scale: 5
