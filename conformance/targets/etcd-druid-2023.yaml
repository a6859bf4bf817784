# gardener/etcd-druid as it was in 2023, when a join marker told new members to join.
# DRUID_CHECKOUT is its source, and DRUID_OPERATOR its binary. scenarios/crashloop-in-first-growth.yaml is for it.
apiVersion: seatrial.dev/v1
kind: Target
name: etcd-druid-2023
operator:
  command:
    - ${DRUID_OPERATOR}
    - --metrics-addr=0
    - --ignore-operation-annotation
    # It learns that a member is down from the age of its Lease. The defaults are 30s and 1m.
    - --custodian-sync-period=5s
    - --etcd-member-unknown-threshold=6s
  # It reads charts/ from here.
  dir: ${DRUID_CHECKOUT}
  inCluster: true
install: ["${DRUID_CHECKOUT}/config/crd/bases"]
resource: samples/etcd-druid.yaml
replicas: spec.replicas
# It takes odd sizes, and can grow only from one member.
sizes: [1, 3]
ready: >
  resource.status.observedGeneration == resource.metadata.generation && resource.status.ready &&
  resource.status.conditions.exists(c, c.type == "AllMembersReady" && c.status == "True")
features: [join-marker]
facts:
  joinMarker: '"gardener.cloud/scaled-to-multi-node" in statefulSet.metadata.annotations'
statusResync: true
timeouts: {settle: 2m, quiet: 6s, status: 15s}
members:
  object: {apiVersion: coordination.k8s.io/v1, kind: Lease}
  heartbeat:
    every: 2s
    patch:
      spec:
        holderIdentity: "{{ member.id }}:{{ member.index == 0 ? 'Leader' : 'Member' }}"
        renewTime: "{{ now }}"
