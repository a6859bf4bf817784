# gardener/etcd-druid. DRUID_CHECKOUT is its source, and DRUID_OPERATOR its binary.
apiVersion: seatrial.dev/v1
kind: Target
name: etcd-druid
operator:
  command:
    - ${DRUID_OPERATOR}
    - --metrics-bind-address=127.0.0.1
    - --metrics-port=${PORT0}
    - --webhook-server-bind-address=127.0.0.1
    - --webhook-server-port=${PORT1}
    - --enable-etcd-spec-auto-reconcile
  inCluster: true
install:
  - ${DRUID_CHECKOUT}/api/core/v1alpha1/crds/druid.gardener.cloud_etcds.yaml
  - ${DRUID_CHECKOUT}/api/core/v1alpha1/crds/druid.gardener.cloud_etcdcopybackupstasks.yaml
  - ${DRUID_CHECKOUT}/api/core/v1alpha1/crds/druid.gardener.cloud_etcdopstasks.yaml
resource: samples/etcd-druid.yaml
replicas: spec.replicas
# Its manual asks for an odd number. With two members, its budget rightly allows no eviction.
sizes: [0, 1, 3, 5, 7]
ready: >
  resource.status.observedGeneration == resource.metadata.generation && resource.status.ready &&
  resource.status.conditions.exists(c, c.type == "Ready" && c.status == "True") &&
  resource.status.conditions.exists(c, c.type == "AllMembersReady" && c.status == "True") &&
  resource.status.conditions.exists(c, c.type == "AllMembersUpdated" && c.status == "True")
features: [rolling-update, drain]
upgrade: {path: spec.etcd.image, next: "etcd-wrapper:v2"}
refusesShrink: admission
statusResync: true
members:
  object: {apiVersion: coordination.k8s.io/v1, kind: Lease}
  heartbeat:
    every: 30s
    patch:
      spec:
        holderIdentity: "{{ member.id }}:{{ member.database }}:{{ member.index == 0 ? 'Leader' : 'Member' }}"
        renewTime: "{{ now }}"
