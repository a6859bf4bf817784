apiVersion: example.seatrial.dev/v1
kind: Cache
metadata:
  name: sessions
spec:
  members: 3
  image: valkey/valkey:8
