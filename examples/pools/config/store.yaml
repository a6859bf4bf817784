apiVersion: example.seatrial.dev/v1
kind: Store
metadata: {name: store}
spec:
  image: "store:1"
  pools:
    - {name: core, count: 3}
    - {name: edge, count: 2}
