apiVersion: acid.zalan.do/v1
kind: postgresql
metadata: {name: acid-db}
spec:
  teamId: acid
  numberOfInstances: 3
  dockerImage: spilo-17:1
  volume: {size: 1Gi}
  postgresql: {version: "17"}
