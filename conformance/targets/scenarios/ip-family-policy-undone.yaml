apiVersion: seatrial.dev/v1
kind: Scenario
name: ip-family-policy-undone
about: The Service of a RabbitmqCluster goes back to one IP family when the field is removed.
steps:
  - create: 1
  - settle
  - set: {path: spec.service, value: {"ipFamilyPolicy":"PreferDualStack"}}
  - settle
  - unset: spec.service
