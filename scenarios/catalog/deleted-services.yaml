apiVersion: seatrial.dev/v1
kind: Scenario
name: deleted-services
about: Deleted Services come back.
needs: [repairs-children]
steps:
  - create: 3
  - settle
  - delete-children: {kind: Service}
