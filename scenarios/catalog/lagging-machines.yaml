apiVersion: seatrial.dev/v1
kind: Scenario
name: lagging-machines
about: A cache that lacks a machine just made does not lead to a second one.
needs: [machines]
steps:
  - create: 3
  - settle
  - watch-lag: {resource: the-machines, by: 2s}
  - scale: 4
  - await: {member: 3, is: ready}
  - wait: quiet
