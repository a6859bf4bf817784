apiVersion: example.com/v1
kind: Part
metadata: {name: sizes}
spec: {size: 1}
