apiVersion: seatrial.dev/v1
kind: Scenario
name: member-down
about: A member that crash-loops shows in the status, and keeps its place and its volume.
steps:
  - create: 3
  - settle
  - crashloop: {member: 1}
  - await: {member: 1, is: crashlooping}
  - wait: status
