apiVersion: seatrial.dev/v1
kind: Scenario
name: reverse-while-joining
about: A member that has begun to join is not dropped as if it had never started.
needs: [scale-in, decommission]
steps:
  - create: 3
  - settle
  - hold: {member: 3, at: joining}
  - scale: 4
  - await: {member: 3, is: joining}
  - scale: 3
  - wait: quiet
