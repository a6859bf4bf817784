apiVersion: example.com/v1
kind: Order
metadata: {name: shop}
spec: {replicas: 1, image: "orders:1"}
