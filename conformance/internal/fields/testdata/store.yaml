apiVersion: example.com/v1
kind: Store
metadata: {name: store}
spec:
  image: "store:1"
  pools: [{name: hot, size: 3}]
  labels: {team: a}
