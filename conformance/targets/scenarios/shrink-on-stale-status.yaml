apiVersion: seatrial.dev/v1
kind: Scenario
name: shrink-on-stale-status
about: A shrink by two ends, though the StatefulSet controller was down while it began.
needs: [scale-in, decommission]
steps:
  - create: 3
  - settle
  - pause: statefulset-controller
  - scale: 1
  - await: {member: 1, is: left}
  - wait: 15s
