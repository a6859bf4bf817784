apiVersion: seatrial.dev/v1
kind: Scenario
name: pod-killed
about: A killed pod comes back on its volume, and nothing else is touched.
steps:
  - create: 3
  - settle
  - kill-pod: {member: 1}
