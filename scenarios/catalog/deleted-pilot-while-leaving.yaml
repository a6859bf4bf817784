apiVersion: seatrial.dev/v1
kind: Scenario
name: deleted-pilot-while-leaving
about: The object of a leaving member comes back, and the member is not taken for one that never started.
needs: [member-objects, scale-in, decommission]
steps:
  - create: 3
  - settle
  - hold: {member: 2, at: leaving}
  - scale: 2
  - await: {member: 2, is: leaving}
  - delete-member-object: {member: 2}
  - wait: quiet
