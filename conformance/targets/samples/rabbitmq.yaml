apiVersion: rabbitmq.com/v1beta1
kind: RabbitmqCluster
metadata: {name: mq}
spec:
  replicas: 3
  image: rabbitmq:4.1.0
