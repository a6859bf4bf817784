apiVersion: seatrial.dev/v1
kind: Target
name: orders
operator:
  command: [./bin/manager, --metrics-bind-address=0]
  env: {WATCH_NAMESPACE: "${NAMESPACE}"}
install: [config/crd/bases]
resource: config/samples/orders.yaml
replicas: spec.replicas
ready: resource.status.observedGeneration == resource.metadata.generation && resource.status.phase == "Ready"
features: [scale-in, rolling-update]
upgrade: {path: spec.image, next: "orders:2", broken: "orders:broken"}
volumes: delete
budget: 1
