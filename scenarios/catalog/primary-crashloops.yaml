apiVersion: seatrial.dev/v1
kind: Scenario
name: primary-crashloops
about: A primary that crashes, and comes back much later, does not become a second one.
needs: [primary]
steps:
  - create: 3
  - settle
  - crashloop: {member: primary}
  - wait: status
