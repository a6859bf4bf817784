apiVersion: reference.seatrial.dev/v1
kind: Database
metadata:
  name: db
spec:
  replicas: 3
  image: seatrial.dev/member:1
  storage: 1Gi
