apiVersion: seatrial.dev/v1
kind: Scenario
name: claim-template-annotated
about: An annotation on the claim template of an Alertmanager takes down at most one member.
steps:
  - create: 2
  - settle
  - set: {path: spec.storage.volumeClaimTemplate.metadata, value: {"annotations":{"stffd9a":"stffd9a"}}}
