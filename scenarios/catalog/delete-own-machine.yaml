apiVersion: seatrial.dev/v1
kind: Scenario
name: delete-own-machine
about: The operator spares the machine that it runs on, even when it cannot read its node.
needs: [self-protection]
steps:
  - create: 1
  - settle
  - api-error: {resource: nodes}
  - crash-operator
  - delete-machine: own
  - wait: status
