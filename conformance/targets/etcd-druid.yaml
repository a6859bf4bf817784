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
    # It learns that a member is down from the age of its Lease. The defaults are 15s and 1m.
    - --etcd-status-sync-period=5s
    - --etcd-member-unknown-threshold=6s
  inCluster: true
install:
  - ${DRUID_CHECKOUT}/api/core/v1alpha1/crds/druid.gardener.cloud_etcds.yaml
  - ${DRUID_CHECKOUT}/api/core/v1alpha1/crds/druid.gardener.cloud_etcdcopybackupstasks.yaml
  - ${DRUID_CHECKOUT}/api/core/v1alpha1/crds/druid.gardener.cloud_etcdopstasks.yaml
resource: samples/etcd-druid.yaml
replicas: spec.replicas
ready: >
  resource.status.observedGeneration == resource.metadata.generation && resource.status.ready &&
  resource.status.conditions.exists(c, c.type == "Ready" && c.status == "True") &&
  resource.status.conditions.exists(c, c.type == "AllMembersReady" && c.status == "True") &&
  resource.status.conditions.exists(c, c.type == "AllMembersUpdated" && c.status == "True")
refusesShrink: admission
statusResync: true
# It sleeps 10 s at each start.
timeouts: {settle: 60s, status: 15s}
members:
  object: {apiVersion: coordination.k8s.io/v1, kind: Lease}
  heartbeat:
    every: 2s
    patch:
      spec:
        holderIdentity: "{{ member.id }}:{{ member.database }}:{{ member.index == 0 ? 'Leader' : 'Member' }}"
        renewTime: "{{ now }}"
