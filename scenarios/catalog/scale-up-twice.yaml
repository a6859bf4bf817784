apiVersion: seatrial.dev/v1
kind: Scenario
name: scale-up-twice
about: Growing again before the first growth has finished ends at the newest size.
steps:
  - create: 3
  - settle
  - hold: {member: 3, at: pending}
  - scale: 4
  - await: {member: 3, is: pending}
  - scale: 5
  - wait: quiet
