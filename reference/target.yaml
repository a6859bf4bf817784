apiVersion: seatrial.dev/v1
kind: Target
name: reference
operator:
  command: [reference-operator]
  env:
    WATCH_NAMESPACE: ${NAMESPACE}
    NODE_NAME: ${NODE_NAME}
    OPERATOR_RELEASE: "2"
  previous: {env: {OPERATOR_RELEASE: "1"}}
install: [config/crd]
resource: config/database.yaml
replicas: spec.replicas
ready: resource.status.observedGeneration == resource.metadata.generation && resource.status.phase == "Ready"
features:
  - scale-in
  - decommission
  - cancels-scale-up
  - member-objects
  - member-calls
  - join-marker
  - rolling-update
  - rollback
  - volume-resize
  - config-restarts
  - repairs-children
  - drain
  - machines
  - remote-teardown
  - self-protection
  - operator-upgrade
upgrade: {path: spec.image, next: "seatrial.dev/member:2", broken: "seatrial.dev/member:broken"}
volumes: delete
facts:
  joinMarker: '"reference.seatrial.dev/joining-from" in statefulSet.metadata.annotations'
changes:
  grow-volume: {spec: {storage: 2Gi}}

members:
  image: seatrial.dev/member
  object: {apiVersion: reference.seatrial.dev/v1, kind: Pilot}
  joinWhen: "!has(object.spec.retired)"
  leaveWhen: object.spec.decommission
  reports:
    joining: {status: {phase: Joining}}
    joined: {status: {phase: Joined}}
    leaving: {status: {phase: Leaving}}
    left: {status: {phase: Left}}
  quorum: membership
  http:
    - {port: 7000, method: GET, path: /shards, reply: '{"shards": member.phase == "left" ? 0 : 8}'}

machines:
  template:
    apiVersion: reference.seatrial.dev/v1
    kind: Machine
    metadata: {finalizers: [reference.seatrial.dev/teardown]}
    spec: {role: "{role}", node: {name: "{node}", uid: "{nodeUID}"}}

remote:
  install: [config/crd/reference.seatrial.dev_machinesets.yaml]
  foreign:
    - {apiVersion: reference.seatrial.dev/v1, kind: MachineSet, metadata: {name: billing-workers}, spec: {role: worker}}
  kubeconfig: {secret: "{name}-kubeconfig", key: value}
  installer:
    watches: {apiVersion: reference.seatrial.dev/v1, kind: Infrastructure}
    begins: {status: {phase: Installing}}
    creates:
      - apiVersion: reference.seatrial.dev/v1
        kind: MachineSet
        metadata: {name: "{name}-master", labels: {reference.seatrial.dev/database: "{name}"}}
        spec: {role: master}
    ends: {status: {phase: Installed}}
teardown:
  - {cluster: remote, kind: MachineSet}
  - {kind: MachineSet}
  - {kind: Infrastructure}
