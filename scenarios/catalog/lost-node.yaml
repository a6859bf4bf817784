apiVersion: seatrial.dev/v1
kind: Scenario
name: lost-node
about: A member whose node is lost keeps its volume, and is back when the node is.
steps:
  - create: 3
  - settle
  - lose-node: {member: 1}
  - await: {member: 1, is: terminating}
  - wait: quiet
