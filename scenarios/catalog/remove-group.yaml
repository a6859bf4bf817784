apiVersion: seatrial.dev/v1
kind: Scenario
name: remove-group
about: A group that is taken out loses its members, and gets new ones when it is put back.
needs: [groups, removes-groups]
steps:
  - create: 3
  - settle
  - remove-group: second-group
  - settle
  - add-group: second-group
