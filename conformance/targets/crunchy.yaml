# CrunchyData/postgres-operator. CRUNCHY_CHECKOUT is its source, and CRUNCHY_OPERATOR its binary.
apiVersion: seatrial.dev/v1
kind: Target
name: crunchy
operator:
  command: ["${CRUNCHY_OPERATOR}"]
  env: {PGO_NAMESPACE: "${NAMESPACE}", PGO_TARGET_NAMESPACE: "${NAMESPACE}", RELATED_IMAGE_PGBACKREST: pgbackrest}
  rbac: ["${CRUNCHY_CHECKOUT}/config/rbac/cluster/role.yaml"]
  inCluster: true
install: ["${CRUNCHY_CHECKOUT}/config/crd/bases", samples/crunchy-patroni.yaml]
resource: samples/crunchy.yaml
groups:
  - {name: main, replicas: "spec.instances[name=main].replicas", selector: {postgres-operator.crunchydata.com/instance-set: main}}
ready: >
  resource.status.observedGeneration == resource.metadata.generation &&
  resource.status.instances.all(s, s.replicas == wanted && s.readyReplicas == wanted && s.updatedReplicas == wanted)
features: [scale-in, rolling-update, rollback, repairs-children, drain, switchover]
upgrade: {path: spec.image, next: "postgres:17.6", broken: "postgres:broken"}
volumes: delete
members:
  # Patroni elects the primary, marks each pod with its role, and notes in an Endpoints object that the database exists.
  primary: {electedBy: members}
  objects:
    config: {apiVersion: v1, kind: Endpoints, name: "{resource}-ha-config"}
  triggers:
    - when: member.phase == "joined"
      object: pod
      patch:
        metadata:
          labels: {postgres-operator.crunchydata.com/role: '{{ member.role == "primary" ? "master" : "replica" }}'}
          annotations: {status: '{"role":"{{ member.role }}"}'}
    - {when: member.role == "primary", object: config, patch: {metadata: {annotations: {initialize: "{{ member.database }}"}}}}
  exec:
    - contains: patronictl switchover
      when: member.role == "primary" && members.exists(m, m.role == "replica" && m.linked)
      does: promote
      on: members.filter(m, m.role == "replica" && m.linked)[0]
      reply: '"Successfully switched over"'
    - {contains: patronictl switchover, stderr: '"No candidates found"', exitCode: 1}
    - contains: patronictl edit-config
    - contains: psql
