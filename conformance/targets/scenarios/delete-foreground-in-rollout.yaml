apiVersion: seatrial.dev/v1
kind: Scenario
name: delete-foreground-in-rollout
about: An operator survives the loss of its children in the middle of a reconcile.
seed: 300042
steps:
  - create: 2
  - settle
  - upgrade: next
  - await: {member: 1, is: terminating}
  - delete: foreground
