apiVersion: seatrial.dev/v1
kind: Scenario
name: crashloop-in-first-growth
about: A member that crash-loops for minutes while one member grows to three still joins the first.
needs: [join-marker]
steps:
  - create: 1
  - settle
  - crashloop: {member: 1}
  - scale: 3
  - await: {member: 1, is: crashlooping}
  - wait: 110s
