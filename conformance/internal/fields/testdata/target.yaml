apiVersion: seatrial.dev/v1
kind: Target
name: store
operator: {command: [store]}
install: [crd.yaml]
resource: store.yaml
replicas: spec.pools[0].size
ready: has(resource.spec)
upgrade: {path: spec.image, next: "store:2"}
fields:
  skip: [spec.paused]
  values:
    spec.tuning.compaction: [leveled, tiered]
