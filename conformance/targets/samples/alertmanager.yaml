apiVersion: monitoring.coreos.com/v1
kind: Alertmanager
metadata: {name: alerts}
spec:
  replicas: 3
  image: alertmanager:v0.28.0
  storage:
    volumeClaimTemplate:
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 1Gi}}
