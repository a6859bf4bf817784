apiVersion: seatrial.dev/v1
kind: Scenario
name: reverse-scale-up
about: A growth that is taken back starts none of the members that were still waiting.
needs: [scale-in, cancels-scale-up]
steps:
  - create: 3
  - settle
  - no-room: {from: 3}
  - scale: 5
  - await: {member: 3, is: pending}
  - scale: 3
  - wait: status
