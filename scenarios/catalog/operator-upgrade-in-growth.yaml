apiVersion: seatrial.dev/v1
kind: Scenario
name: operator-upgrade-in-growth
about: A new release of the operator finishes the growth that the previous one began.
needs: [operator-upgrade]
steps:
  - create: 3
  - settle
  - hold: {member: 3, at: pending}
  - scale: 5
  - await: {member: 3, is: pending}
  - upgrade-operator
  - wait: quiet
  - heal
