apiVersion: seatrial.dev/v1
kind: Scenario
name: leaving-member-killed
about: A member whose pod is killed while it leaves still leaves before it is removed.
needs: [scale-in, decommission]
steps:
  - create: 3
  - settle
  - hold: {member: 2, at: leaving}
  - scale: 2
  - await: {member: 2, is: leaving}
  - kill-pod: {member: 2}
  - wait: quiet
