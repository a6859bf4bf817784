apiVersion: seatrial.dev/v1
kind: Scenario
name: rollout-with-other-group-down
about: A member that is down counts against the budget of all groups.
needs: [groups, rolling-update]
steps:
  - create: 3
  - settle
  - crashloop: {group: second-group, member: 0}
  - await: {group: second-group, member: 0, is: crashlooping}
  - wait: status
  - upgrade: next
  - wait: quiet
