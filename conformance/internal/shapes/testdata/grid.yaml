apiVersion: example.com/v1
kind: Grid
metadata: {name: db}
spec:
  image: "db:1"
  size: 1
  nodes: [{id: 10}]
  pools: [{name: core, count: 3}, {name: edge, count: 2}]
