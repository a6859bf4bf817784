apiVersion: seatrial.dev/v1
kind: Scenario
name: sysctls-removed
about: The init container that sets sysctls goes when the field is removed.
steps:
  - create: 1
  - settle
  - set: {path: spec.sysctls, value: ["stf80fa"]}
  - settle
  - unset: spec.sysctls
