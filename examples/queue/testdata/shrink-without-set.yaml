apiVersion: seatrial.dev/v1
kind: Scenario
name: shrink-without-set
about: A broker that is scaled away while its StatefulSet is missing leaves no claim behind.
steps:
  - create: 3
  - settle
  - api-outage
  - delete-children: {kind: StatefulSet}
  - scale: 2
  - wait: 5s
