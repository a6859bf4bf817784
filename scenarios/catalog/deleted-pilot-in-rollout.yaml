apiVersion: seatrial.dev/v1
kind: Scenario
name: deleted-pilot-in-rollout
about: Member objects that are deleted in a rollout come back, and the rollout finishes.
needs: [member-objects, rolling-update]
steps:
  - create: 3
  - settle
  - hold: {member: 2, at: terminating}
  - upgrade: next
  - await: {member: 2, is: terminating}
  - delete-member-object
  - wait: quiet
