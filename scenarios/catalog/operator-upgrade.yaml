apiVersion: seatrial.dev/v1
kind: Scenario
name: operator-upgrade
about: A new release of the operator takes over a cluster at rest, restarts no member, and can then grow it.
needs: [operator-upgrade]
steps:
  - create: 3
  - settle
  - upgrade-operator
  - settle
  - scale: 5
