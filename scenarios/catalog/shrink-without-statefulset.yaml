apiVersion: seatrial.dev/v1
kind: Scenario
name: shrink-without-statefulset
about: A shrink that comes while the StatefulSet is missing removes its member as any other does.
needs: [scale-in, repairs-children]
steps:
  - create: 3
  - settle
  - api-outage: {for: 3s}
  - delete-children: {kind: StatefulSet}
  - scale: 2
