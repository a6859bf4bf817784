apiVersion: seatrial.dev/v1
kind: Scenario
name: stuck-beside-healthy
about: One resource whose new member cannot start does not stop work on another.
steps:
  - create: 3
  - settle
  - crashloop: {member: 3}
  - scale: 4
  - await: {member: 3, is: crashlooping}
  - create-neighbour: 3
  - settle: neighbour
