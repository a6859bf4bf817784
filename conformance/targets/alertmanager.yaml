# prometheus-operator's Alertmanager. PROMETHEUS_CHECKOUT is its source, and PROMETHEUS_OPERATOR its binary.
apiVersion: seatrial.dev/v1
kind: Target
name: alertmanager
operator:
  command: ["${PROMETHEUS_OPERATOR}", "--namespaces=${NAMESPACE}", "--web.listen-address=127.0.0.1:${PORT}"]
  rbac: ["${PROMETHEUS_CHECKOUT}/example/rbac/prometheus-operator/prometheus-operator-cluster-role.yaml"]
# It starts a controller only for the CRDs that are there.
install:
  - ${PROMETHEUS_CHECKOUT}/example/prometheus-operator-crd/monitoring.coreos.com_alertmanagers.yaml
  - ${PROMETHEUS_CHECKOUT}/example/prometheus-operator-crd/monitoring.coreos.com_alertmanagerconfigs.yaml
resource: samples/alertmanager.yaml
replicas: spec.replicas
ready: >
  ["Available", "Reconciled"].all(wanted, resource.status.conditions.exists(c,
    c.type == wanted && c.status == "True" && c.observedGeneration == resource.metadata.generation))
features: [scale-in, rolling-update, repairs-children]
upgrade: {path: spec.image, next: "alertmanager:v0.28.1"}
