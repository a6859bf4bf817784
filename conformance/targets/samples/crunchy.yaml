apiVersion: postgres-operator.crunchydata.com/v1beta1
kind: PostgresCluster
metadata: {name: ledger}
spec:
  postgresVersion: 17
  image: postgres:17.5
  instances:
    - name: main
      replicas: 3
      dataVolumeClaimSpec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
