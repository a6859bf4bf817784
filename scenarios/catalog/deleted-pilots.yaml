apiVersion: seatrial.dev/v1
kind: Scenario
name: deleted-pilots
about: Member objects that are deleted at rest come back, and no member is harmed.
needs: [member-objects]
steps:
  - create: 3
  - settle
  - delete-member-object: {member: 1}
  - settle
  - delete-member-object
