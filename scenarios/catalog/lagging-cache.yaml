apiVersion: seatrial.dev/v1
kind: Scenario
name: lagging-cache
about: A cache that trails the operator's own writes makes it create nothing twice.
steps:
  - create: 3
  - settle
  - watch-lag: {by: 1s}
  - scale: 4
  - await: {member: 3, is: ready}
