apiVersion: seatrial.dev/v1
kind: Target
name: queue
operator:
  # Looked up in PATH: go install ./examples/queue
  command: [queue, "--namespace=${NAMESPACE}"]
install: [config/crd.yaml]
resource: config/queue.yaml
replicas: spec.brokers
ready: >-
  resource.status.conditions.exists(c,
  c.type == "Ready" && c.status == "True" && c.observedGeneration == resource.metadata.generation)
# No rollback: under OrderedReady, a pod that a broken image keeps unready is never replaced.
features: [scale-in, rolling-update, repairs-children]
upgrade: {path: spec.image, next: "broker:2"}
volumes: {scaled: delete, deleted: retain}
