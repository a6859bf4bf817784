{apiVersion: example.com/v1, kind: Ring, metadata: {name: ring}, spec: {replicas: 1}}
