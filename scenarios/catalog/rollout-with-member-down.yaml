apiVersion: seatrial.dev/v1
kind: Scenario
name: rollout-with-member-down
about: A rollout takes no healthy member down while another is crash-looping.
needs: [rolling-update]
steps:
  - create: 3
  - settle
  - crashloop: {member: 0}
  - await: {member: 0, is: crashlooping}
  - wait: status
  - upgrade: next
  - wait: quiet
