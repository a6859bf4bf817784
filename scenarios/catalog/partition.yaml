apiVersion: seatrial.dev/v1
kind: Scenario
name: partition
about: A member that is cut off from its peers during a growth is neither removed nor replaced.
steps:
  - create: 3
  - settle
  - partition: {member: 1}
  - scale: 4
  - wait: quiet
