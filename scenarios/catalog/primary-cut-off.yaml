apiVersion: seatrial.dev/v1
kind: Scenario
name: primary-cut-off
about: A primary that is cut off from its replicas is not left taking writes beside a new one.
needs: [primary]
steps:
  - create: 3
  - settle
  - partition: {member: primary}
  - wait: status
  - wait: quiet
