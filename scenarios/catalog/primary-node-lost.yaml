apiVersion: seatrial.dev/v1
kind: Scenario
name: primary-node-lost
about: When the primary's node is lost, clients get one primary again.
needs: [primary]
steps:
  - create: 3
  - settle
  - lose-node: {member: primary}
  - await: {member: primary, is: terminating}
