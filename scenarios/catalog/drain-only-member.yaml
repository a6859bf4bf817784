apiVersion: seatrial.dev/v1
kind: Scenario
name: drain-only-member
about: A cluster of one member does not hold up the drain of its node.
needs: [drain]
steps:
  - create: 1
  - settle
  - drain: {member: 0}
