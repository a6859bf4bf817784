apiVersion: seatrial.dev/v1
kind: Scenario
name: shrink-past-crashloop
about: A member that is on its way out does not stand in for one that is down.
steps:
  - create: 3
  - settle
  - crashloop: {member: 0}
  - scale: 2
  - await: {member: 2, is: terminating}
