apiVersion: seatrial.dev/v1
kind: Scenario
name: crash-in-first-election
about: An operator that crashes in its first election still reports that the resource is ready.
steps:
  - crash-operator: {afterWrites: 19}
  - create: 2
