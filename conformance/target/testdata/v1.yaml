# Every key of seatrial.dev/v1. Later releases must read this file as it is.
apiVersion: seatrial.dev/v1
kind: Target
name: every-key
operator: {command: [manager, "--port=${PORT}"], env: {WORKERS: 2}, dir: /srv}
install: [config/crd/bases]
resource: config/samples/orders.yaml
replicas: spec.racks[0].members
ready: resource.status.phase == "Ready"
features: [scale-in, join-marker]
upgrade: {path: spec.image, next: "orders:2", broken: "orders:broken"}
volumes: {scaled: delete, deleted: retain}
budget: 2
timeouts: {settle: 1m, quiet: 3s, status: 4s, grace: 5s}
facts: {joinMarker: wanted > 1}
changes: {grow-volume: {spec: {storage: 2Gi}}}
members:
  image: orders
  object: {apiVersion: v1, kind: ConfigMap, name: "{pod}-state"}
  joinWhen: has(object.data.join)
  leaveWhen: has(object.data.leave)
  reports: {left: {data: {phase: left}}}
  quorum: readiness
  http: [{port: 80, method: GET, path: /id, reply: member.id}, {port: 80, method: POST, path: /go/*, status: 202, does: start}]
  exec: [{contains: drain, reply: member.name, exitCode: 1, does: leave}]
  coded: [9042]
  selector: {role: store}
  readyWhen: member.up
  triggers: [{when: has(object.data.ping), patch: {data: {ping: null}}}]
  heartbeat: {every: 1s, patch: {data: {at: "{{ now }}"}}}
invariants: [{name: small, always: wanted < 9, within: 1s}, {name: whole, settled: members.size() == wanted}]
waivers: [{invariant: small, scenarios: [scale-up], reason: known}]
machines: {template: {apiVersion: v1, kind: ConfigMap}}
remote:
  install: [config/crd/bases/orders.yaml]
  foreign: [{apiVersion: example.com/v1, kind: Order, metadata: {name: theirs}}]
  kubeconfig: {secret: "{name}-admin", key: value}
  installer:
    watches: {apiVersion: v1, kind: Service}
    begins: {status: {}}
    creates: [{apiVersion: v1, kind: Secret, metadata: {name: "{name}"}}]
    ends: {spec: {}}
teardown: [{cluster: remote, kind: Order}, {kind: Service}]
