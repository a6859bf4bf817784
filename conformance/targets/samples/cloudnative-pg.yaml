apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: pg}
spec:
  instances: 3
  imageName: postgresql:17.5
  primaryUpdateMethod: switchover
  storage: {size: 1Gi}
