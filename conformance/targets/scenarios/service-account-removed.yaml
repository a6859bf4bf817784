apiVersion: seatrial.dev/v1
kind: Scenario
name: service-account-removed
about: The ServiceAccount of a ZookeeperCluster goes when the field is removed.
steps:
  - create: 1
  - set: {path: spec.pod, value: {"serviceAccountName":"st45cda"}}
  - settle
  - unset: spec.pod
