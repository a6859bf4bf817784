apiVersion: seatrial.dev/v1
kind: Scenario
name: recreate
about: A resource made again under the same name starts afresh and becomes ready.
steps:
  - create: 3
  - settle
  - delete: background
  - settle
  - create: 3
