# Every step of seatrial.dev/v1. Later releases must read this file as it is.
apiVersion: seatrial.dev/v1
kind: Scenario
name: every-step
about: "It is read, and never run: each step once."
needs: [scale-in, decommission]
steps:
  - create: 3
  - create-neighbour: 1
  - settle
  - settle: neighbour
  - scale: 0
  - upgrade: next
  - change: grow-volume
  - patch: {spec: {paused: true, tier: null}}
  - delete-member-object: {member: 0}
  - delete-children: {kind: Service}
  - delete-machine: own
  - await: {member: 2, is: leaving}
  - await: {remote: called}
  - await: size(members) == wanted
  - expect: "!facts.joinMarker"
  - wait: 30s
  - hold: {member: 2, at: leaving, for: 1m}
  - no-room: {from: 3}
  - crashloop: {member: 1}
  - kill-pod: {member: 1}
  - lose-node: {member: 2}
  - partition: {member: 0, for: 5s}
  - member-errors
  - api-outage: {for: 20s}
  - api-restart
  - api-error: {verb: write, resource: pods/status, code: 409, times: 1, applied: true}
  - watch-lag: {resource: the-resource, by: 5s}
  - crash-operator: {afterWrites: 2, staleFor: 3s}
  - pause: statefulset-controller
  - remote: {is: slow, for: 2s}
  - heal: {member: 2}
  - delete: foreground
