apiVersion: v1
kind: ConfigMap
metadata: {name: postgres-operator}
data:
  enable_owner_references: "true"
  enable_crd_registration: "false"
  kubernetes_use_configmaps: "true"
  # By default it looks at a cluster again after 30 minutes, or after 5 if its last try failed.
  resync_period: 50s
  repair_period: 20s
