apiVersion: druid.gardener.cloud/v1alpha1
kind: Etcd
metadata: {name: etcd}
spec:
  replicas: 3
  labels: {name: etcd, instance: etcd}
  selector: {matchLabels: {name: etcd, instance: etcd}}
  etcd: {}
  backup: {}
