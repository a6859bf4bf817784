apiVersion: seatrial.dev/v1
kind: Scenario
name: rollout-on-stale-status
about: A StatefulSet status that has gone stale is no licence to restart more members.
needs: [rolling-update]
steps:
  - create: 3
  - settle
  - pause: statefulset-controller
  - upgrade: next
  - wait: quiet
