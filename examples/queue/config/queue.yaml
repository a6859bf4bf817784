apiVersion: example.seatrial.dev/v1
kind: Queue
metadata:
  name: jobs
spec:
  brokers: 3
  image: broker:1
