apiVersion: seatrial.dev/v1
kind: Scenario
name: config-unreadable-at-start
about: An operator that cannot read its configuration at its start does not panic.
steps:
  - create: 1
  - api-error: {verb: get, resource: configmaps, times: 1}
  - crash-operator
