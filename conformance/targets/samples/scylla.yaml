apiVersion: scylla.scylladb.com/v1
kind: ScyllaCluster
metadata: {name: db}
spec:
  version: 2026.2.0
  agentVersion: 3.12.0
  developerMode: true
  datacenter:
    name: dc
    racks:
      - name: a
        members: 3
        storage: {capacity: 1Gi}
        resources: {limits: {cpu: 1, memory: 1Gi}}
