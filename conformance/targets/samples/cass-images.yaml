# The operator does not start without it. No image is ever pulled.
apiVersion: v1
kind: ConfigMap
metadata:
  name: images
  labels: {k8ssandra.io/config: image}
data:
  image_config.yaml: |
    apiVersion: config.k8ssandra.io/v1beta2
    kind: ImageConfig
    metadata: {name: images}
    defaults: {registry: example.invalid}
    images:
      system-logger: {repository: unused, name: logger, tag: "1"}
      config-builder: {repository: unused, name: builder, tag: "1"}
      k8ssandra-client: {repository: unused, name: client, tag: "1"}
    types:
      cassandra: {repository: unused, name: cassandra}
      dse: {repository: unused, name: dse}
      hcd: {repository: unused, name: hcd}
