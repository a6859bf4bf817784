apiVersion: seatrial.dev/v1
kind: Scenario
name: crashloop-after-scale-up
about: A new member that crash-loops shows in the status, harms no other, and joins once it can.
steps:
  - create: 3
  - settle
  - crashloop: {member: 3}
  - scale: 4
  - await: {member: 3, is: crashlooping}
  - wait: status
