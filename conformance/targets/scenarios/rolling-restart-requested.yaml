apiVersion: seatrial.dev/v1
kind: Scenario
name: rolling-restart-requested
about: The rolling restart of a CassandraDatacenter takes down one member at a time.
steps:
  - create: 2
  - set: {path: spec.rollingRestartRequested, value: true}
