apiVersion: seatrial.dev/v1
kind: Target
name: tiny
operator:
  build: .
  args: ["--namespace=${NAMESPACE}", "--webhooks=${WEBHOOK_PORT}", "--certs=${WEBHOOK_CERTS}"]
  webhooks: [webhook.yaml]
install: [crd.yaml]
resource: ring.yaml
replicas: spec.replicas
ready: >
  resource.status.observedGeneration == resource.metadata.generation &&
  resource.status.readyReplicas == resource.spec.replicas
timeouts: {quiet: 500ms}
