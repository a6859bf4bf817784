apiVersion: opensearch.org/v1
kind: OpenSearchCluster
metadata: {name: search}
spec:
  general: {serviceName: search, version: 2.19.1}
  nodePools:
    - {component: managers, replicas: 3, diskSize: 1Gi, roles: [cluster_manager]}
    - {component: data, replicas: 2, diskSize: 1Gi, roles: [data]}
