# dragonflydb/dragonfly-operator. DRAGONFLY_CHECKOUT is its source, and DRAGONFLY_OPERATOR its binary.
apiVersion: seatrial.dev/v1
kind: Target
name: dragonfly
operator:
  command: ["${DRAGONFLY_OPERATOR}", --metrics-bind-address=0, --health-probe-bind-address=0]
  env: {WATCH_NAMESPACE: "${NAMESPACE}"}
  rbac: ["${DRAGONFLY_CHECKOUT}/config/rbac/role.yaml"]
install: ["${DRAGONFLY_CHECKOUT}/config/crd/bases"]
resource: samples/dragonfly.yaml
replicas: spec.replicas
# Releases before 2025 wrote the phase in lower case.
ready: resource.status.phase in ["Ready", "ready"]
features: [scale-in, rolling-update, rollback, repairs-children, drain, switchover, failover]
upgrade: {path: spec.image, next: "dragonfly:v1.36.0", broken: "dragonfly:broken"}
members:
  primary: {electedBy: operator, replication: async}
  resp: {port: 9999}
