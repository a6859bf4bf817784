apiVersion: example.com/v1
kind: Order
metadata: {name: db}
spec: {replicas: 3, image: "orders:1", racks: [{members: 1}]}
