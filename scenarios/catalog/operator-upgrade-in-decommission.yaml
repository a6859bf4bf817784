apiVersion: seatrial.dev/v1
kind: Scenario
name: operator-upgrade-in-decommission
about: A new release of the operator finishes the decommission that the previous one began.
needs: [operator-upgrade, scale-in, decommission]
steps:
  - create: 4
  - settle
  - hold: {member: 3, at: leaving}
  - scale: 3
  - await: {member: 3, is: leaving}
  - upgrade-operator
  - wait: quiet
  - heal
