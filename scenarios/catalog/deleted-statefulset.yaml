apiVersion: seatrial.dev/v1
kind: Scenario
name: deleted-statefulset
about: A deleted StatefulSet comes back, with every member on its old volume.
needs: [repairs-children]
steps:
  - create: 3
  - settle
  - delete-children: {kind: StatefulSet}
