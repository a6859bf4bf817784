apiVersion: seatrial.dev/v1
kind: Scenario
name: delete-foreground-in-upgrade
about: An operator survives the loss of its members' Leases in the middle of a reconcile.
seed: 100110
steps:
  - create: 1
  - wait: quiet
  - upgrade: next
  - delete: foreground
