apiVersion: cassandra.datastax.com/v1beta1
kind: CassandraDatacenter
metadata: {name: dc}
spec:
  clusterName: db
  serverType: cassandra
  serverVersion: 4.1.2
  size: 3
  managementApiAuth: {insecure: {}}
  storageConfig:
    cassandraDataVolumeClaimSpec:
      storageClassName: standard
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 1Gi}}
